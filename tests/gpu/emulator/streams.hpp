#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <set>

#include "tests/gpu/emulator/machine.hpp"

/// Work waits in its stream until the host waits for it. All of this needs the machine's lock.
namespace genbound::emulator {

/// It holds copies of all its arguments, and runs with its device's memory open.
using Work = std::function<void()>;

/// To the stream's queue, or to the graph that it is capturing.
void submit(cudaStream_t stream, Work work);

/// Checks that the stream lives, and belongs to the current device.
void require_own_stream(cudaStream_t stream);
bool is_capturing(cudaStream_t stream);
/// For a call that may allocate or wait, which a capturing thread must not make.
void require_no_capture(const char* call);
/// For a call that waits for the whole current device, which no thread may then be capturing on.
void wait_for_device(const char* call);

/// The live objects of one kind, so that a stale or foreign handle is a fault.
template <class Object>
class Handles {
 public:
  static Object* create(Object object = {}) { return *all().insert(new Object(object)).first; }
  static Object& get(Object* handle) {
    require(all().contains(handle), "a handle was never created, or has been destroyed");
    return *handle;
  }
  static void destroy(Object* handle) {
    get(handle);
    all().erase(handle);
    delete handle;
  }
  static std::set<Object*>& all() {
    static auto& live = *new std::set<Object*>;
    return live;
  }
};

/// Keeps a failure for cudaGetLastError.
cudaError_t remember(cudaError_t error);

}  // namespace genbound::emulator
