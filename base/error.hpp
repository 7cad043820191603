#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace genbound {

/// Bad usage or input: exit code 2. The message names the place and the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A valid request that does not fit this learner or table. A run of many leaves it out.
struct NotApplicable : InputError {
  using InputError::InputError;
};

/// The machine lacks something, such as memory or disk space: exit code 3.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A file or folder could not be written. What stood there before is whole.
struct WriteError : std::runtime_error {
  WriteError(const std::string& message, bool full)
      : std::runtime_error(message), disk_full(full) {}
  bool disk_full;
};

template <class Error = InputError, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace genbound
