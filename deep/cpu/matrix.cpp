#include "deep/cpu/matrix.hpp"

#include "deep/cpu/vectors.hpp"

namespace genbound::deep::cpu {
namespace {

/// What is left of the product within one panel.
struct Strip {
  int rows;
  int depth;
  Strided a;
  const float* b;
  std::size_t b_step;
  float* c;
  std::size_t c_step;
  bool adds;
};

/// Does the strip's next rows, with all their sums in registers.
template <class V, int Rows, int Vectors>
[[gnu::always_inline]] inline void take_rows(Strip& strip) {
  constexpr std::size_t lanes = lanes_of<V>;
  constexpr int count = Rows * Vectors;
  const auto target = [&](int i) {
    return strip.c + i / Vectors * strip.c_step + i % Vectors * lanes;
  };
  std::array<V, count> sums;
#pragma GCC unroll 16
  for (int i = 0; i < count; ++i) sums[i] = V{};
  const float* a = strip.a.data;
  const float* b = strip.b;
  int left = strip.depth;
  do {
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i)
      sums[i] += a[i / Vectors * strip.a.row_step] * load<V>(b + i % Vectors * lanes);
    a += strip.a.column_step;
    b += strip.b_step;
  } while (--left > 0);
  if (strip.adds) {
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i) sums[i] += load<V>(target(i));
  }
#pragma GCC unroll 16
  for (int i = 0; i < count; ++i) store(target(i), sums[i]);
  strip.rows -= Rows;
  strip.a.data += Rows * strip.a.row_step;
  strip.c += Rows * strip.c_step;
}

/// Fewer than eight sums leave the multipliers idle, so eight rows go as 4 + 4, not 6 + 2.
template <class V, int Vectors>
[[gnu::always_inline]] inline void take_all_rows(Strip strip) {
  constexpr int most = Vectors == 2 ? 6 : 8;
  while (strip.rows >= most && strip.rows != most + 2) take_rows<V, most, Vectors>(strip);
  while (strip.rows >= 4) take_rows<V, 4, Vectors>(strip);
  if (strip.rows == 3) take_rows<V, 3, Vectors>(strip);
  while (strip.rows > 0) take_rows<V, 1, Vectors>(strip);
}

}  // namespace

void multiply(const ProductShape& shape, const Strided& a, const Panels& b, const Panels& c,
              bool adds) {
  with_lanes(b.lanes, [&]<class V>() {
    Strip strip{shape.rows, shape.depth, a, b.data, b.row_step, c.data, c.row_step, adds};
    int columns = shape.columns;
    for (; columns > lanes_of<V>; columns -= 2 * lanes_of<V>) {
      take_all_rows<V, 2>(strip);
      strip.b += b.panel_step;
      strip.c += c.panel_step;
    }
    if (columns > 0) take_all_rows<V, 1>(strip);
  });
}

}  // namespace genbound::deep::cpu
