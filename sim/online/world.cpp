#include "sim/online/world.hpp"

#include "base/error.hpp"
#include "base/simd.hpp"
#include "sim/runner.hpp"

namespace genbound::online {
namespace {

World empty_world(std::size_t cells, std::size_t classes, double noise) {
  const double slots = static_cast<double>(cells) * static_cast<double>(classes);
  const std::string what = fmt::format("a run with {} cells and {} classes", cells, classes);
  require_thread_memory(8 * slots + 32 * static_cast<double>(cells), what);
  if (slots > 2e9) fail("{} is too large: cells × classes may be at most 2e9", what);
  return {
      .cells = cells, .classes = classes, .noise = noise, .rows_in_slot = Counts(cells * classes)};
}

void add_row(World& world, std::size_t cell, std::size_t label) {
  world.slot_of_row.push_back(static_cast<std::uint32_t>(label * world.cells + cell));
  ++world.rows_in_slot[world.slot_of_row.back()];
}

}  // namespace

World World::synthetic(std::size_t cells, std::size_t classes, double noise) {
  World world = empty_world(cells, classes, noise);
  for (std::size_t x = 0; x < cells; ++x) add_row(world, x, x * classes / cells);
  world.is_synthetic = true;
  return world;
}

World World::from_table(const Classification& table, double noise) {
  World world = empty_world(table.cells, table.classes, noise);
  for (std::size_t row = 0; row < table.cell_of_row.size(); ++row) {
    add_row(world, table.cell_of_row[row], table.class_of_row[row]);
  }
  return world;
}

void World::draw_piece(std::span<std::uint32_t> slots, Draws& draws) const {
  draws.indices(slots, static_cast<std::uint32_t>(slot_of_row.size()));
  const auto stride = static_cast<std::uint32_t>(cells);
  if (is_synthetic && classes == 2) {
    // The usual case, where a comparison is several times faster than the look-up.
    vectorised([slots, stride] {
      each(slots.size(), [=](std::size_t i) { slots[i] += 2 * slots[i] >= stride ? stride : 0; });
    });
  } else {
    for (std::uint32_t& slot : slots) slot = slot_of_row[slot];
  }
  if (noise == 0) return;

  std::array<std::uint32_t, piece_size> coins;
  std::array<std::uint32_t, piece_size> shifts;
  draws.words(std::span(coins).first(slots.size()));
  if (classes > 2) {
    draws.indices(std::span(shifts).first(slots.size()), static_cast<std::uint32_t>(classes - 1));
  } else {
    std::fill_n(shifts.begin(), slots.size(), 0);
  }
  const auto threshold = static_cast<std::uint32_t>(std::round(noise * 0x1p31));
  const auto all_slots = static_cast<std::uint32_t>(cells * classes);
  vectorised([&, threshold, stride, all_slots, slots] {
    each(slots.size(), [&](std::size_t i) {
      const std::uint32_t shift = (shifts[i] + 1) * stride;
      const std::uint32_t moved = slots[i] + ((coins[i] >> 1U) < threshold ? shift : 0);
      slots[i] = moved >= all_slots ? moved - all_slots : moved;
    });
  });
}

}  // namespace genbound::online
