#pragma once

#include <cstddef>

/// Each device's memory is a range of pages that can be touched only while that device works. No
/// address is used twice, and ASan guards the gaps.
namespace genbound::emulator {

/// Null if the device is full. The memory is usable from `begin_use` on, and holds junk.
void* allocate(int device, std::size_t bytes);
void begin_use(int device, void* allocation);
void release(int device, void* allocation);
std::size_t free_bytes(int device);

/// Opens a device's memory for as long as it lives.
class DeviceAccess {
 public:
  explicit DeviceAccess(int device);
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

/// Of any device, allocated or not.
bool is_device_address(const void* pointer);

/// Whether the bytes are in one usable allocation of the device that is working.
bool is_accessible(const void* pointer, std::size_t bytes);
void require_accessible(const void* pointer, std::size_t bytes, const char* what);

inline bool overlap(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  return a < static_cast<const char*>(b) + b_bytes && b < static_cast<const char*>(a) + a_bytes;
}

}  // namespace genbound::emulator
