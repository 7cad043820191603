#include "python/binding/call.hpp"

#include <future>

namespace genbound::python {

namespace {

/// Python ends a daemon thread by unwinding its stack, which a call would not survive.
std::atomic<std::thread::id> thread_that_ends_python;
std::atomic<int> calls_under_way = 0;

void exit_if_python_ends() {
  const std::thread::id ending = thread_that_ends_python;
  if (ending == std::thread::id() || ending == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

}  // namespace

void end_calls_of_other_threads() {
  thread_that_ends_python = std::this_thread::get_id();
  const nb::gil_scoped_release they_may_end;
  while (calls_under_way > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void forget_calls_of_other_threads() {
  calls_under_way = 0;
}

Call::Call(nb::handle front) : front_(front) {
  const auto pass_to = [this](const char* method) {
    return [this, method](const std::string& line) {
      in_python([&] { front_.attr(method)(to_python(line)); });
    };
  };
  context_.warn = pass_to("warn");
  context_.tell = pass_to("tell");
  context_.is_cancelled = [this] { return is_cancelled_.load(); };
  context_.progress = [this](const std::string& stage, double fraction) {
    const std::lock_guard lock(mutex_);
    progress_ = {stage, fraction};
  };
  if (front.attr("write_command").is_none()) return;
  context_.write_command = [this](const commands::Texts& words) {
    std::string command;
    in_python([&] {
      nb::list all;
      for (const std::string& word : words) all.append(to_python(word));
      command = from_python(front_.attr("write_command")(all));
    });
    return command;
  };
}

nb::tuple Call::run(const std::function<commands::Output()>& job) {
  exit_if_python_ends();
  std::string document;
  std::packaged_task<commands::Output()> task([&] {
    const CancelScope scope(&context_.is_cancelled);
    commands::Output output = job();
    document = json_line(output.answer.document);
    return output;
  });
  std::future<commands::Output> outcome = task.get_future();
  std::thread worker([&] {
    task();
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
    asked_.notify_one();
  });
  ++calls_under_way;
  serve();
  worker.join();
  --calls_under_way;
  if (failure_) std::rethrow_exception(failure_);
  const commands::Output output = outcome.get();
  return nb::make_tuple(to_python(document), to_python(output.answer.text),
                        static_cast<int>(output.code), to_python(output.folder.string()));
}

void Call::in_python(const std::function<void()>& work) {
  Request request{&work};
  std::unique_lock lock(mutex_);
  requests_.push_back(&request);
  asked_.notify_one();
  request.answered.wait(lock, [&] { return request.is_answered; });
  if (is_cancelled_) throw Cancelled();
}

void Call::serve() {
  constexpr std::chrono::milliseconds between_signals(50);
  for (;;) {
    Request* request = nullptr;
    {
      const nb::gil_scoped_release others_may_run;
      std::unique_lock lock(mutex_);
      asked_.wait_for(lock, between_signals, [&] { return has_ended_ || !requests_.empty(); });
      if (has_ended_) return;
      if (!requests_.empty()) request = requests_.front();
    }
    attempt([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      exit_if_python_ends();
      show_progress();
      if (request != nullptr) (*request->work)();
    });
    if (request == nullptr) continue;
    const std::lock_guard lock(mutex_);
    requests_.pop_front();
    request->is_answered = true;
    request->answered.notify_one();
  }
}

void Call::attempt(const std::function<void()>& work) {
  if (is_cancelled_) return;
  try {
    work();
  } catch (...) {
    failure_ = std::current_exception();
    is_cancelled_ = true;
  }
}

void Call::show_progress() {
  std::unique_lock lock(mutex_);
  const auto latest = std::exchange(progress_, std::nullopt);
  lock.unlock();
  if (latest) front_.attr("advance")(to_python(latest->first), latest->second);
}

nb::str to_python(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

std::string from_python(nb::handle text) {
  const auto bytes =
      nb::steal<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

std::vector<commands::Argument> arguments_of(nb::handle pairs) {
  std::vector<commands::Argument> given;
  for (const nb::handle pair : pairs) {
    given.push_back({from_python(pair[0]),
                     pair[1].is_none() ? std::string(commands::switch_on) : from_python(pair[1])});
  }
  return given;
}

}  // namespace genbound::python
