#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace genbound {

/// Names a family of random streams: the user's seed, and a hash of the cell and the purpose.
struct StreamKey {
  std::uint64_t seed;
  std::uint64_t cell;
};

/// The random numbers of one trial, or of one group of trials. They are Threefry4x32-13 (Random123)
/// of the key and a counter that holds `unit`, so no thread count or order of work changes them.
class Draws {
 public:
  Draws(StreamKey key, std::uint64_t unit) : key_(key), unit_(unit) {}

  void words(std::span<std::uint32_t> out);
  /// Uniform on 0..bound−1; each probability is right to one part in a million.
  void indices(std::span<std::uint32_t> out, std::uint32_t bound);
  /// Standard normal in single precision, out to 6.6 standard deviations.
  void normals(std::span<float> out);

  /// One value at a time, from buffers.
  std::uint32_t word();
  /// In (0, 1).
  double uniform();
  double normal();
  double chi_squared(double degrees);

  /// As a bit generator for Boost's distributions.
  using result_type = std::uint32_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return word(); }

  /// Words are made this many at a time; the rest of a block is discarded.
  static constexpr std::size_t block_size = 64;

 private:
  StreamKey key_;
  std::uint64_t unit_;
  std::uint64_t blocks_used_ = 0;
  std::array<std::uint32_t, block_size> words_{};
  std::array<float, 2 * block_size> normals_{};
  std::size_t words_left_ = 0;
  std::size_t normals_left_ = 0;
};

}  // namespace genbound
