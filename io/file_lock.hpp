#pragma once

#include <filesystem>

namespace genbound {

/// An exclusive lock on a file, which the system releases if the process dies. Where the file
/// system has no locks it counts as held: work may then be done twice, but every write is still
/// atomic.
class FileLock {
 public:
  enum class IfTaken { wait, give_up };
  FileLock(const std::filesystem::path& path, IfTaken if_taken);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_ = true;
};

}  // namespace genbound
