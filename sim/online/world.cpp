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

/// A label is changed if 31 random bits are below this.
std::uint32_t noise_threshold(double noise) {
  return static_cast<std::uint32_t>(std::round(noise * 0x1p31));
}

/// For the synthetic world with two classes. Drawing needs only the processor's vector units and
/// counting only the others, so points are counted while later ones are drawn.
template <bool is_noisy>
void draw_and_count(const World& world, std::size_t count, std::int32_t* tally, BulkDraws& draws) {
  const auto cells = static_cast<std::uint32_t>(world.cells);
  const auto last_of_first_class = static_cast<std::int32_t>((cells - 1) / 2);
  const auto highest_coin = static_cast<std::int32_t>(noise_threshold(world.noise) - 1);
  vectorised([&] {
    constexpr std::size_t lanes = BulkDraws::lanes;
    constexpr std::size_t lead = 2 * lanes;
    alignas(32) std::array<std::uint32_t, 2 * lead> slots;
    BulkDraws::Borrowed generators(draws);
    const auto draw = [ =, &generators ](std::uint32_t * to) __attribute__((always_inline)) {
      GENBOUND_UNROLLED
      for (std::size_t half = 0; half < 2; ++half) {
        EightWords x;
        generators.next(half, x);
        scale_to(cells, x);
        // Signs of differences, since a processor with narrower vectors would compare lane by lane.
        EightInts second_class = (last_of_first_class - EightInts(x)) >> 31;
        if constexpr (is_noisy) {
          EightWords coins;
          generators.next(half, coins);
          second_class ^= ~(highest_coin - EightInts(coins >> 1U)) >> 31;
        }
        *eight_at(to + 8 * half) = x + (EightWords(second_class) & cells);
      }
    };
    std::int32_t* const counts = tally;
    const std::size_t whole = count / lanes * lanes;
    for (std::size_t at = 0; at < lead; at += lanes) draw(&slots[at]);
    for (std::size_t at = 0; at < whole; at += lanes) {
      draw(&slots[(at + lead) % slots.size()]);
      const std::uint32_t* const drawn = &slots[at % slots.size()];
      GENBOUND_UNROLLED
      for (std::size_t l = 0; l < lanes; ++l) ++counts[drawn[l]];
    }
    for (std::size_t at = whole; at < count; ++at) ++counts[slots[at % slots.size()]];
  });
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

void World::add_points(std::size_t count, Counts& sample, BulkDraws& draws) const {
  if (is_synthetic && classes == 2 && cells <= one_word_suffices) {
    return (noise > 0 ? draw_and_count<true> : draw_and_count<false>)(*this, count, sample.data(),
                                                                      draws);
  }
  draw(count, draws, [tally = sample.data()](std::span<const std::uint32_t> slots) {
#pragma GCC unroll 8
    for (const std::uint32_t slot : slots) ++tally[slot];
  });
}

void World::draw_piece(std::span<std::uint32_t> slots, BulkDraws& draws) const {
  draws.indices(slots, static_cast<std::uint32_t>(slot_of_row.size()));
  const auto stride = static_cast<std::uint32_t>(cells);
  if (is_synthetic && classes == 2) {
    // The usual case, where a comparison is several times faster than the look-up.
    vectorised([slots, stride, last_zero = static_cast<std::int32_t>((stride - 1) / 2)] {
      each(slots.size(), [=](std::size_t i) {
        slots[i] += static_cast<std::int32_t>(slots[i]) > last_zero ? stride : 0;
      });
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
  const auto threshold = noise_threshold(noise);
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
