#include "cli/shipped.hpp"

#include "base/error.hpp"
#include "base/machine.hpp"
#include "cli/terminal.hpp"
#include "io/files.hpp"

namespace genbound::cli {

std::string given_or_shipped(const std::string& path) {
  if (present(path) || !(path.starts_with("examples/") || path.starts_with("experiments/")))
    return path;
  // Installed, in the Python package, or in a checkout's build folder.
  for (const char* place : {"../share/genbound", ".", ".."}) {
    std::string shipped = (own_folder() / place / path).lexically_normal().string();
    if (!present(shipped)) continue;
    warn(fmt::format("using {}", shipped));
    return shipped;
  }
  return path;
}

}  // namespace genbound::cli
