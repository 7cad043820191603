// Any bytes must give an experiment's configurations, or be refused with a message.

#include "deep/sweep/experiment.hpp"

#include "base/error.hpp"

using namespace genbound;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    design_of(deep::parse_experiment({reinterpret_cast<const char*>(data), size}, "fuzz.toml"));
  } catch (const InputError&) {
    // Refusing is fine.
  }
  return 0;
}
