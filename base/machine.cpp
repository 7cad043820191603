#include "base/machine.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

double measure_memory() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return bytes;
}

}  // namespace

std::string_view version() {
  return GENBOUND_VERSION;
}

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

std::string system_name() {
  utsname name{};
  uname(&name);
  return fmt::format("{} {}", name.sysname, name.machine);
}

double usable_memory() {
  static const double bytes = measure_memory();
  return bytes;
}

double memory_in_use() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void require_memory(double bytes, std::string_view what) {
  constexpr double gibibyte = 1U << 30U;
  constexpr double safe_share = 0.8;
  if (bytes > safe_share * usable_memory()) {
    fail<MachineError>(
        "{} needs about {} GiB of memory, and this machine has {} GiB; the limit is {}% of that",
        what, brief(bytes / gibibyte), brief(usable_memory() / gibibyte), brief(100 * safe_share));
  }
}

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 1U << 21U;
  if (std::align(page, page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

std::filesystem::path own_folder() {
  static const char here = 0;
  Dl_info symbol;
  link_map* file = nullptr;
  dladdr1(&here, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
  // The loader has no name for the program itself.
  const bool is_library = file != nullptr && *file->l_name != '\0';
  std::error_code unknown;
  return std::filesystem::weakly_canonical(is_library ? file->l_name : "/proc/self/exe", unknown)
      .parent_path();
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const char* path = std::getenv("PATH");
  if (path == nullptr) return std::nullopt;
  for (const std::string& folder : split(path, ':')) {
    std::error_code error;
    const auto program = std::filesystem::absolute(std::filesystem::path(folder) / name, error);
    if (std::filesystem::is_regular_file(program, error) && access(program.c_str(), X_OK) == 0) {
      return program;
    }
  }
  return std::nullopt;
}

}  // namespace genbound
