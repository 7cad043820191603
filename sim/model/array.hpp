#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "theory/real.hpp"

namespace genbound::model {

/// Trials run side by side in packs of this many, on every processor.
inline constexpr std::size_t lanes = 8;

/// One number for each trial of a pack.
struct alignas(64) Pack : std::array<double, lanes> {};

/// NumPy's bool, int and float. All are held as doubles; a condition is 0 or 1.
enum class Kind : std::uint8_t { condition, whole, real };

inline constexpr int most_axes = 3;

/// Where an array's elements lie. Missing axes are the first ones, with size 1. An axis of size 1,
/// and one that is broadcast, has stride 0.
struct Layout {
  std::array<std::int32_t, most_axes> size{1, 1, 1};
  std::array<std::int32_t, most_axes> stride{};

  std::int64_t count() const { return std::int64_t{size[0]} * size[1] * size[2]; }
  std::ptrdiff_t at(std::ptrdiff_t i, std::ptrdiff_t j, std::ptrdiff_t k) const {
    return i * stride[0] + j * stride[1] + k * stride[2];
  }
  /// Of the element that comes `flat`th, with the last axis fastest.
  std::ptrdiff_t at(std::int64_t flat) const {
    return at(flat / size[2] / size[1], flat / size[2] % size[1], flat % size[2]);
  }
  bool operator==(const Layout&) const = default;
};

/// The numbers behind one or more arrays, while a model is traced.
struct Storage {
  /// While no draw has reached it, it is *fixed*, and these are its numbers, the same in all lanes.
  std::vector<Pack> values;
  /// Enclosures of them, if a `Companion` keeps any.
  std::vector<Real> exact;
  bool is_fixed = true;
  std::int32_t size = 0;
  /// Its buffer in the program, and whether that still has a fixed storage's numbers.
  std::uint32_t buffer = 0;
  bool buffer_is_current = false;
  /// How many instructions there were when it was made, and under which mask.
  std::uint32_t born_at = 0;
  std::uint32_t born_under = 0;
};

/// A view of a storage, as in NumPy. A scalar has rank 0.
struct Array {
  std::shared_ptr<Storage> storage;
  std::int32_t offset = 0;
  Layout layout;
  std::int8_t rank = 0;
  Kind kind = Kind::real;
  /// Whether it is real only because it was made of a whole number past 2⁵³.
  bool has_lost_digits = false;
  /// Whether it is real only because a whole exponent might be negative, as in `2**k - 1`.
  bool may_be_whole = false;
  /// If not 0, every element is known to be one of 0, …, below − 1.
  std::int32_t below = 0;

  explicit operator bool() const { return storage != nullptr; }
  bool is_fixed() const { return storage->is_fixed; }
  std::int64_t count() const { return layout.count(); }
  std::int32_t size(int axis) const { return layout.size[slot(axis)]; }
  std::int32_t stride(int axis) const { return layout.stride[slot(axis)]; }
  /// Where the layout keeps an axis.
  std::size_t slot(int axis) const {
    return static_cast<std::size_t>(std::ptrdiff_t{most_axes} - rank + axis);
  }
  /// Where the storage keeps the element that comes `flat`th.
  std::size_t index(std::int64_t flat = 0) const {
    return static_cast<std::size_t>(offset + layout.at(flat));
  }
  /// Of a fixed array.
  double value(std::int64_t flat = 0) const { return storage->values[index(flat)][0]; }
};

}  // namespace genbound::model
