#pragma once

#include <span>

#include "base/bulk_draws.hpp"
#include "base/simd.hpp"
#include "sim/table/population.hpp"

namespace genbound::online {

/// How many points fall in each cell with each label: the entry of (cell, label) is at the *slot*
/// label·cells + cell. Every learner here depends on its sample through these counts alone.
using Counts = AlignedVector<std::int32_t>;

/// A finite population of equally likely rows. A drawn row keeps its label with probability
/// 1 − noise, and otherwise gets one of the other classes.
struct World {
  std::size_t cells;
  std::size_t classes;
  double noise;
  std::vector<std::uint32_t> slot_of_row;
  Counts rows_in_slot;
  /// Whether row x is cell x with the label ⌊xC/K⌋.
  bool is_synthetic = false;

  /// One row for each x in 0..K−1, labelled ⌊xC/K⌋.
  static World synthetic(std::size_t cells, std::size_t classes, double noise);
  static World from_table(const Classification& table, double noise);

  double rows() const { return static_cast<double>(slot_of_row.size()); }

  /// Under 0-1 loss, R = noise + κ·R_clean.
  double kappa() const { return 1 - noise - other_label(); }
  /// The chance of being given one particular wrong label.
  double other_label() const { return noise / static_cast<double>(classes - 1); }

  /// Draws `count` points, and hands their slots to `receive` piece by piece.
  template <class Receive>
  void draw(std::size_t count, BulkDraws& draws, Receive receive) const {
    alignas(64) std::array<std::uint32_t, piece_size> slots;
    for (std::size_t done = 0; done < count; done += piece_size) {
      const auto piece = std::span(slots).first(std::min(piece_size, count - done));
      draw_piece(piece, draws);
      receive(std::span<const std::uint32_t>(piece));
    }
  }

  /// Draws `count` points, and adds them to the sample.
  void add_points(std::size_t count, Counts& sample, BulkDraws& draws) const;

 private:
  static constexpr std::size_t piece_size = 1024;
  void draw_piece(std::span<std::uint32_t> slots, BulkDraws& draws) const;
};

}  // namespace genbound::online
