#pragma once

#include <functional>

namespace genbound {

/// No std::exception, so that nothing on its way takes it for a failed trial or training.
struct Cancelled {};

/// While it lives, `stop_if_cancelled` asks this question on the thread that made it.
class CancelScope {
 public:
  /// Null for none. It must be quick, and safe to ask from several threads.
  using Question = const std::function<bool()>*;

  explicit CancelScope(Question is_cancelled);
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;
  ~CancelScope();

  /// For a thread that works on behalf of this one.
  static Question current();

 private:
  Question outer_;
};

/// Throws Cancelled if this thread's work is no longer wanted.
void stop_if_cancelled();

}  // namespace genbound
