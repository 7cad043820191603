#pragma once

#include "deep/cpu/memory.hpp"

namespace genbound::deep::cpu {

/// A matrix that is read one value at a time, so that it may as well be a transpose.
struct Strided {
  const float* data;
  std::size_t row_step;
  std::size_t column_step;
};

/// A matrix cut into panels of columns, two vectors wide. The last may be one vector wide.
struct Panels {
  float* data;
  int lanes;
  std::size_t row_step;
  std::size_t panel_step;

  static Panels row_major(float* data, int lanes, std::size_t pitch) {
    return {data, lanes, pitch, times(2, lanes)};
  }
  /// One panel after another, so that a product reads it straight through.
  static Panels packed(float* data, int lanes, int rows) {
    return {data, lanes, times(2, lanes), times(2, lanes) * rows};
  }
  static std::size_t packed_size(int lanes, int rows, int columns) {
    return times(2, lanes) * rows * parts_of(columns, 2 * lanes);
  }

  float* at(int row, int column) const {
    return data + column / (2 * lanes) * panel_step + row * row_step + column % (2 * lanes);
  }
};

/// A row length that keeps the rows of a wide matrix from meeting in a few sets of the cache.
constexpr std::size_t pitch_for(int columns) {
  return columns % 128 == 0 ? columns + 16 : columns;
}

struct ProductShape {
  int rows;
  int depth;
  /// A multiple of the lanes.
  int columns;
};

/// c = a·b, or c += a·b.
void multiply(const ProductShape& shape, const Strided& a, const Panels& b, const Panels& c,
              bool adds);

}  // namespace genbound::deep::cpu
