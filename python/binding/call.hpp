#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <condition_variable>
#include <deque>
#include <mutex>

#include "commands/command.hpp"

namespace genbound::python {

namespace nb = nanobind;

/// One call from Python. Its job runs on a thread of its own, without the GIL. The caller's thread
/// waits, hears Ctrl-C, and runs all Python that the job asks for. So a user's code never meets
/// another thread, and no OpenMP setting or team outlives the call.
class Call {
 public:
  /// `front` is a genbound._call.Front.
  explicit Call(nb::handle front);

  /// Add to it before `run`.
  commands::Context& context() { return context_; }

  /// Returns the document and the text, the exit code and the folder, or raises what the job or its
  /// Python threw. A Python object that the job refers to must outlive this.
  nb::tuple run(const std::function<commands::Output()>& job);

  /// For the job, on any thread: has the caller run this, with the GIL, and waits. If it throws,
  /// the job gets Cancelled, and `run` throws the original.
  void in_python(const std::function<void()>& work);

 private:
  struct Request {
    const std::function<void()>* work;
    bool is_answered = false;
    /// Its own, so that an answer wakes no other thread.
    std::condition_variable answered = {};
  };

  void serve();
  void attempt(const std::function<void()>& work);
  void show_progress();

  nb::handle front_;
  commands::Context context_;
  std::atomic<bool> is_cancelled_ = false;
  /// The first that the caller's thread met.
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable asked_;
  std::deque<Request*> requests_;
  std::optional<std::pair<std::string, double>> progress_;
  bool has_ended_ = false;
};

/// For when Python ends, and for the child of a fork.
void end_calls_of_other_threads();
void forget_calls_of_other_threads();

/// Text from files and their names need not be UTF-8.
nb::str to_python(std::string_view text);
std::string from_python(nb::handle text);

/// From pairs of an option's name and its value. A switch has None.
std::vector<commands::Argument> arguments_of(nb::handle pairs);

}  // namespace genbound::python
