#include "deep/devices.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "deep/cpu/cpu.hpp"
#include "io/files.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

/// Beside the program or library that holds this code, or under its prefix once installed.
fs::path module_path() {
  const char* named = std::getenv("GENBOUND_CUDA_MODULE");
  if (named != nullptr && *named != '\0') return fs::absolute(named);
  for (const char* place : {".", "../lib/genbound"}) {
    fs::path path = (own_folder() / place / "libgenbound_cuda.so").lexically_normal();
    if (present(path)) return path;
  }
  return {};
}

/// The module stays loaded: its code is needed for as long as any device lives.
DeviceChoice find_gpus() {
  const fs::path path = module_path();
  if (path.empty())
    return {{},
            "this genbound has no CUDA module: it was built without the CUDA toolkit, or its "
            "package genbound-cuda is not installed"};
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = module != nullptr ? dlsym(module, "genbound_cuda_devices") : nullptr;
  if (symbol == nullptr) {
    return {{},
            fmt::format(
                "the CUDA module did not load ({}); it needs cuDNN 9 and cuBLAS on LD_LIBRARY_PATH",
                dlerror())};
  }
  std::error_code unknown;
  DeviceChoice choice{
      .build = fmt::format("{} {}", fs::file_size(path, unknown),
                           fs::last_write_time(path, unknown).time_since_epoch().count())};
  reinterpret_cast<void (*)(Devices*, std::string*)>(symbol)(&choice.devices, &choice.reason);
  if (!choice.devices.empty())
    choice.reason = fmt::format("{} found", counted(choice.devices.size(), "GPU"));
  return choice;
}

}  // namespace

DeviceChoice choose_devices(const std::string& wanted) {
  if (wanted == "cpu") return {{cpu_device()}, "asked for with --device"};
  DeviceChoice choice = find_gpus();
  if (!choice.devices.empty()) return choice;
  if (wanted == "cuda") fail<MachineError>("no usable GPU: {}", choice.reason);
  return {{cpu_device()}, fmt::format("no usable GPU: {}", choice.reason)};
}

}  // namespace genbound::deep
