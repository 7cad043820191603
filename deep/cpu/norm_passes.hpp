#pragma once

#include "base/simd.hpp"
#include "deep/cpu/elements.hpp"
#include "deep/formulas.hpp"

/// Batch norm's passes over a map. Each goes a row of pixels at a time, with the channels' numbers
/// repeated along that row, so that its loop is long and plain whatever the number of channels.
namespace genbound::deep::cpu {

struct Rows {
  std::size_t count;
  std::size_t length;
};

/// y = scale·z + shift, and dz = scale·g + slope·(z − mean) + offset.
struct Coefficients {
  float* scale;
  float* shift;
  float* mean;
  float* slope;
  float* offset;
};

/// Calls `body(index in the map, index in the row)`.
template <class Body>
void each_value(Rows rows, Body body) {
  vectorised([rows, body] {
    const Body copy = body;  // The compiler can see that no store changes this one.
    for (std::size_t row = 0; row < rows.count; ++row) {
      const std::size_t start = row * rows.length;
      each(rows.length, [&](std::size_t i) { copy(start + i, i); });
    }
  });
}

/// Adds up z − pivot and its square. A pivot from among the values keeps a large mean from
/// swamping the variance.
template <class T>
void add_moments(Rows rows, const T* z, const T* pivot, float* sums, float* squares) {
  each_value(rows, [=](std::size_t at, std::size_t i) {
    const float difference = get(z[at]) - get(pivot[i]);
    sums[i] += difference;
    squares[i] += difference * difference;
  });
}

template <class T>
void normalise(Rows rows, Coefficients k, const T* z, const T* shortcut, bool relu, T* y) {
  const float floor = relu ? 0 : -INFINITY;
  const auto finish = [=](std::size_t at, float value) {
    set(y[at], value < floor ? floor : value);
  };
  if (shortcut == nullptr) {
    each_value(rows, [=](std::size_t at, std::size_t i) {
      finish(at, k.scale[i] * get(z[at]) + k.shift[i]);
    });
    return;
  }
  each_value(rows, [=](std::size_t at, std::size_t i) {
    finish(at, k.scale[i] * get(z[at]) + k.shift[i] + get(shortcut[at]));
  });
}

/// The gradient g before the ReLU, where there is no shortcut: z tells the sign of y, which need
/// not be read. Without `gated`, g is dy.
template <class T>
auto gate(Coefficients k, const T* z, const T* dy, bool gated) {
  const float always = gated ? 0 : 1;
  return [=](std::size_t at, std::size_t i) {
    const float slope = get(dy[at]);
    return (k.scale[i] * get(z[at]) + k.shift[i] > 0 ? 1 : always) > 0 ? slope : 0;
  };
}

/// The same after a shortcut, which is left its gradient in dy.
template <class T>
auto gate_in_place(const T* y, T* dy) {
  return [=](std::size_t at, std::size_t /*i*/) {
    const float slope = get(dy[at]);
    const float g = get(y[at]) > 0 ? slope : 0;
    set(dy[at], g);
    return g;
  };
}

/// Adds up g and g·(z − mean).
template <class T, class Gate>
void add_slopes(Rows rows, Coefficients k, const T* z, Gate gradient, float* sums,
                float* products) {
  each_value(rows, [=](std::size_t at, std::size_t i) {
    const float g = gradient(at, i);
    sums[i] += g;
    products[i] += g * (get(z[at]) - k.mean[i]);
  });
}

template <class T, class Gate>
void denormalise(Rows rows, Coefficients k, const T* z, Gate gradient, T* dz) {
  each_value(rows, [=](std::size_t at, std::size_t i) {
    set(dz[at], k.scale[i] * gradient(at, i) + k.slope[i] * (get(z[at]) - k.mean[i]) + k.offset[i]);
  });
}

}  // namespace genbound::deep::cpu
