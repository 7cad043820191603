// Any bytes must be refused with a message, or give tensors that can be written and read again.

#include "io/safetensors.hpp"

#include "base/error.hpp"

using namespace genbound;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  TensorFile file;
  try {
    file = parse_safetensors({reinterpret_cast<const char*>(data), size}, "fuzz");
  } catch (const InputError&) {
    return 0;
  }
  const std::string written = safetensors_bytes(file);
  if (safetensors_bytes(parse_safetensors(written, "written")) != written) __builtin_trap();
  return 0;
}
