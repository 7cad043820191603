#include "io/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "io/files.hpp"

namespace genbound {

FileLock::FileLock(const std::filesystem::path& path, IfTaken if_taken) {
  make_folder(path.parent_path());
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  const int operation = LOCK_EX | (if_taken == IfTaken::wait ? 0 : LOCK_NB);
  if (flock(descriptor_, operation) != 0) held_ = errno != EWOULDBLOCK;
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace genbound
