#include "base/simd.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"

namespace genbound {
namespace {

InstructionSet widest_supported() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

InstructionSet choose() {
  const char* wanted = std::getenv("GENBOUND_SIMD");
  if (wanted == nullptr || *wanted == '\0') return widest_supported();
  for (const auto set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    if (name_of(set) == wanted) return std::min(set, widest_supported());
  }
  fail("GENBOUND_SIMD is '{}'; it must be baseline, avx2 or avx512", wanted);
}

}  // namespace

InstructionSet instruction_set() {
  static const InstructionSet chosen = choose();
  return chosen;
}

std::string_view name_of(InstructionSet set) {
  if (set == InstructionSet::avx512) return "avx512";
  return set == InstructionSet::avx2 ? "avx2" : "baseline";
}

}  // namespace genbound
