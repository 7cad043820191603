#pragma once

#include <memory>
#include <string>

#include "deep/operations.hpp"

namespace genbound::deep {

/// Of the maps. Parameters, sums and the dense layers are always fp32.
enum class Precision { fp32, bf16 };

inline const char* name_of(Precision precision) {
  return precision == Precision::bf16 ? "bf16" : "fp32";
}

inline std::size_t element_bytes(Precision precision) {
  return precision == Precision::bf16 ? 2 : 4;
}

/// A program with all its memory and kernels chosen.
class Executable {
 public:
  virtual ~Executable() = default;
  /// Allocates nothing, and may return before the work is done.
  virtual void run() = 0;
};

/// One training's queue of work on a device, used by one thread at a time. The same work gives the
/// same bytes, whatever the number of threads and whatever else runs.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Zeroed, aligned to 64 bytes or more, and freed with the backend.
  virtual void* allocate(std::size_t bytes) = 0;
  /// The host's copy is free on return.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  /// Waits for all that came before.
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;

  /// How many channels to store for an image that has these.
  virtual int stored_channels(int channels) const { return channels; }
  /// Changes none of the program's memory. The result must not outlive the backend.
  virtual std::unique_ptr<Executable> compile(const Program& program) = 0;

  template <class T>
  T* array(std::size_t count) {
    return static_cast<T*>(allocate(count * sizeof(T)));
  }
  template <class T>
  void put(T* device, const std::vector<T>& values) {
    upload(device, values.data(), values.size() * sizeof(T));
  }
  template <class T>
  std::vector<T> get(const T* device, std::size_t count) {
    std::vector<T> values(count);
    download(values.data(), device, count * sizeof(T));
    return values;
  }
};

/// Who computes convolutions. `fastest` takes the project's tuned kernels for the shapes where they
/// win, and the vendor's library for the rest; `plain` needs neither.
enum class Kernels { fastest, library, plain };

struct BackendOptions {
  Precision precision = Precision::fp32;
  Kernels kernels = Kernels::fastest;
  /// Whether a GPU replays each program as one graph.
  bool graphs = true;
};

struct DeviceFacts {
  /// "cpu" or "cuda".
  std::string kind;
  std::string name;
  /// The versions of the libraries that do its work.
  std::string software;
  bool has_bf16;
  double free_bytes;
};

/// Any thread may open a backend. Backends of one device can read each other's memory.
class Device {
 public:
  virtual ~Device() = default;
  virtual DeviceFacts facts() const = 0;
  virtual std::unique_ptr<Backend> open(const BackendOptions& options) = 0;
};

using Devices = std::vector<std::shared_ptr<Device>>;

}  // namespace genbound::deep
