#include "deep/cpu/cpu.hpp"
#include "deep/reference.hpp"
namespace genbound::deep {
std::shared_ptr<Device> cpu_device() {
  return reference_device();
}
}  // namespace genbound::deep
