#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace genbound {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// How a library says that it has done this fraction of a stage. May be empty.
using ProgressSink = std::function<void(const std::string& stage, double fraction)>;

/// Shows progress and time left on standard error: one rewritten line on a terminal, a line every
/// few seconds in a log, and nothing for short work.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  ProgressSink sink();
  /// Makes way for other text.
  void clear();

 private:
  void show(const std::string& stage, double fraction);

  bool terminal_;
  bool drawn_ = false;
  std::string stage_;
  double first_fraction_ = 0;
  Stopwatch in_stage_;
  Stopwatch since_shown_;
};

}  // namespace genbound
