#pragma once

#include "deep/cpu/vectors.hpp"
#include "deep/cpu/winograd_transforms.hpp"

/// The transforms of a band, which is one row of tiles. Down the columns they run over whole rows
/// of the map, to or from six padded lines; along those lines they go a tile at a time. A `Side` of
/// 6 is for a convolution's input, and 4 for its output.
namespace genbound::deep::cpu::winograd {

/// For each of a transformed tile's 36 points, a matrix of tiles by channels.
struct Stack {
  float* data;
  std::size_t step;
  std::size_t pitch;

  float* operator[](int point) const { return data + point * step; }
};

struct BandShape {
  std::size_t channels;
  int width;
  int tiles;
  std::size_t line_step;

  std::size_t length() const { return width * channels; }
  /// The padding before a line's first pixel.
  std::size_t margin(int side) const { return side == 6 ? channels : 0; }
};

/// {value(0), ..., value(N − 1)}, in registers.
template <int N, class Value>
[[gnu::always_inline]] inline auto line_of(const Value& value) {
  std::array<decltype(value(0)), N> line;
#pragma GCC unroll 6
  for (int i = 0; i < N; ++i) line[i] = value(i);
  return line;
}

template <class V, int N>
[[gnu::always_inline]] inline auto load_line(const float* first, std::size_t step) {
  return line_of<N>([=](int i) { return load<V>(first + i * step); });
}

/// Stores value i at `place(i)`, or adds it there if i < Added.
template <int Added, class V, std::size_t N, class Where>
[[gnu::always_inline]] inline void store_line(const std::array<V, N>& line, const Where& place) {
#pragma GCC unroll 6
  for (int i = 0; i < static_cast<int>(N); ++i)
    store(place(i), i < Added ? load<V>(place(i)) + line[i] : line[i]);
}

template <class V, std::size_t Side>
[[gnu::always_inline]] inline std::array<V, 6> to_points(const std::array<V, Side>& line) {
  if constexpr (Side == 6) return from_input(line);
  if constexpr (Side == 4) return from_output(line);
}

template <int Side, class V>
[[gnu::always_inline]] inline std::array<V, Side> to_pixels(const std::array<V, 6>& line) {
  if constexpr (Side == 6) return to_input(line);
  if constexpr (Side == 4) return to_output(line);
}

/// Calls `body(in the lines, in the stack)` for each line of each tile, a vector at a time.
template <class V, class Body>
[[gnu::always_inline]] inline void each_tile_line(BandShape shape, float* lines, Stack stack,
                                                  const Body& body) {
  for (int i = 0; i < 6; ++i) {
    float* line = lines + i * shape.line_step;
    float* points = stack[6 * i];
    for (int tile = 0; tile < shape.tiles;
         ++tile, line += 4 * shape.channels, points += stack.pitch) {
      for (std::size_t c = 0; c < shape.channels; c += lanes_of<V>) body(line + c, points + c);
    }
  }
}

/// Zeroes part of each line.
template <class V>
[[gnu::always_inline]] inline void clear(BandShape shape, float* lines, std::size_t from,
                                         std::size_t to) {
  for (std::size_t at = from; at < to; at += lanes_of<V>)
    store_line<0>(std::array<V, 6>{}, [=](int i) { return lines + i * shape.line_step + at; });
}

template <class V, int Side, class T>
[[gnu::always_inline]] inline void gather_band(BandShape shape, std::array<const T*, Side> rows,
                                               float* lines, Stack stack) {
  const std::size_t margin = shape.margin(Side);
  clear<V>(shape, lines, 0, margin);
  for (std::size_t at = 0; at < shape.length(); at += lanes_of<V>) {
    store_line<0>(to_points(line_of<Side>([&](int i) { return load<V>(rows[i] + at); })),
                  [=](int i) { return lines + margin + at + i * shape.line_step; });
  }
  clear<V>(shape, lines, margin + shape.length(), 4 * shape.channels * shape.tiles + 2 * margin);
  each_tile_line<V>(shape, lines, stack, [=](const float* line, float* points) {
    store_line<0>(to_points(load_line<V, Side>(line, shape.channels)),
                  [=](int j) { return points + j * stack.step; });
  });
}

/// Tiles of the input overlap by two pixels, where they add up.
template <class V, int Side>
[[gnu::always_inline]] inline void scatter_along(BandShape shape, Stack stack, float* lines) {
  clear<V>(shape, lines, 0, 2 * shape.margin(Side));
  each_tile_line<V>(shape, lines, stack, [=](float* line, const float* points) {
    store_line<Side - 4>(to_pixels<Side>(load_line<V, 6>(points, stack.step)),
                         [=](int j) { return line + j * shape.channels; });
  });
}

/// Adds to the first `Added` rows, and overwrites the rest.
template <class V, int Side, int Added, class T>
[[gnu::always_inline]] inline void scatter_down(BandShape shape, const float* lines,
                                                std::array<T*, Side> rows) {
  for (std::size_t at = 0; at < shape.length(); at += lanes_of<V>) {
    store_line<Added>(
        to_pixels<Side>(load_line<V, 6>(lines + shape.margin(Side) + at, shape.line_step)),
        [&](int i) { return rows[i] + at; });
  }
}

/// Applies a transform along both sides of a square whose values lie a step apart.
template <auto Transform, class V, int In, int Out>
[[gnu::always_inline]] inline void both_ways(const float* from, std::size_t from_step, float* to,
                                             std::size_t to_step) {
  std::array<std::array<V, Out>, In> columns;
#pragma GCC unroll 6
  for (int j = 0; j < In; ++j)
    columns[j] = Transform(load_line<V, In>(from + j * from_step, In * from_step));
#pragma GCC unroll 6
  for (int i = 0; i < Out; ++i) {
    store_line<0>(Transform(line_of<In>([&](int j) { return columns[j][i]; })),
                  [=](int j) { return to + (Out * i + j) * to_step; });
  }
}

}  // namespace genbound::deep::cpu::winograd
