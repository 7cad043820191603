#pragma once

#include <bit>
#include <cstdint>

namespace genbound::deep {

/// The upper half of a float, on the host.
struct Bfloat16 {
  std::uint16_t bits;

  Bfloat16() = default;
  /// To the nearest, ties to even.
  explicit Bfloat16(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (all & 0x7fffffffU) > 0x7f800000U;
    bits =
        static_cast<std::uint16_t>(is_nan ? 0x7fc0U : (all + 0x7fffU + ((all >> 16U) & 1U)) >> 16U);
  }
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

}  // namespace genbound::deep
