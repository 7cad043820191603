#pragma once

#include <array>
#include <cstdint>

/// A point with coordinates ±√λ_k is stored as bits: bit k is set where the sign is minus.
namespace genbound::sgd {

inline constexpr std::size_t bits_per_word = 32;

inline std::size_t words_for(std::size_t bits) {
  return (bits + bits_per_word - 1) / bits_per_word;
}

inline double sign_at(const std::uint32_t* bits, std::size_t k) {
  return 1 - 2 * static_cast<double>((bits[k / bits_per_word] >> (k % bits_per_word)) & 1U);
}

/// The eight signs that each byte stands for.
alignas(64) inline constexpr auto signs_of_byte = [] {
  std::array<std::array<double, 8>, 256> table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) table[byte][bit] = ((byte >> bit) & 1U) != 0 ? -1 : 1;
  }
  return table;
}();

/// The signs of coordinates 8·byte to 8·byte + 7.
inline const std::array<double, 8>& signs_at(const std::uint32_t* bits, std::size_t byte) {
  return signs_of_byte[(bits[byte / 4] >> (8 * (byte % 4))) & 0xFFU];
}

}  // namespace genbound::sgd
