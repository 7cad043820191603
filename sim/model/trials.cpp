#include "sim/model/trials.hpp"

#include <algorithm>

#include "sim/model/draws/generator.hpp"

namespace genbound::model {
namespace {

/// For trials that are not the user's, whose faults do not count.
template <class RunBatch>
void fill_quietly(const Engine& engine, StreamKey key, Trials& trials, RunBatch run) {
  std::vector<Pack> counted(engine.packs());
  fill_by_batch(engine, key, trials, [&](Frame& frame, std::uint64_t) {
    frame.counted = counted.data();
    run(frame);
  });
}

/// A jump in a few trials says nothing of the others' rounding. Nor does chaos, which moves all
/// trials about as far as they lie apart.
double usual_rounding(std::span<const double> plain, std::span<const double> moved_by) {
  constexpr double safety = 4;
  constexpr double least_jump = 1e-6;
  constexpr Interval chaotic_share{0.01, 4};
  std::vector<double> moves;
  Interval seen{infinity, -infinity};
  double largest = 0;
  for (std::size_t row = 0; row < plain.size(); ++row) {
    const double moved = moved_by[row];
    if (!std::isfinite(moved)) continue;
    moves.push_back(moved);
    seen = {std::min(seen.lo, plain[row]), std::max(seen.hi, plain[row])};
    if (moved < least_jump * std::max(std::abs(plain[row]), 1.0))
      largest = std::max(largest, moved);
  }
  if (moves.empty()) return 0;
  std::sort(moves.begin(), moves.end());
  const double median = moves[moves.size() / 2];
  return safety *
         (chaotic_share.contains(median / seen.width()) ? largest : std::max(largest, median));
}

std::vector<double> lost_to_range(const Engine& engine, const Trials& plain) {
  std::vector<double> lost(engine.outputs());
  std::optional<Trials> contained;
  for (std::size_t q = 0; q < lost.size(); ++q) {
    for (std::size_t row = 0; row < plain.count(); ++row) {
      const double value = plain.column(q)[row];
      if (value != 0 && !std::isinf(value)) continue;
      if (!contained)
        fill_quietly(engine, {}, contained.emplace(plain),
                     [&](Frame& frame) { engine.run_contained(frame); });
      const double other = contained->column(q)[row];
      // A quantity that is itself too large is known to be so.
      if (value == 0 || std::abs(other) < 1e150)
        lost[q] = std::max(lost[q], std::abs(other - value));
    }
  }
  return lost;
}

}  // namespace

void keep_outputs(const Engine& engine, const Frame& frame, std::uint64_t start, Trials& trials) {
  const std::uint64_t end =
      std::min<std::uint64_t>(start + engine.packs() * lanes, trials.first() + trials.count());
  for (std::uint64_t at = std::max(start, trials.first()); at < end; at += lanes) {
    for (std::size_t q = 0; q < engine.outputs(); ++q) {
      std::copy_n(engine.output(frame, q, (at - start) / lanes).begin(),
                  std::min<std::uint64_t>(lanes, end - at), &trials.column(q)[at - trials.first()]);
    }
  }
}

void fill_by_batch(const Engine& engine, StreamKey key, Trials& trials,
                   const std::function<void(Frame&, std::uint64_t start)>& run) {
  const std::uint64_t size = engine.packs() * lanes;
  const std::uint64_t end = trials.first() + trials.count();
  Frame frame = engine.frame();
  for (std::uint64_t start = trials.first() / size * size; start < end; start += size) {
    Generator generator(key, start / size);
    frame.generator = &generator;
    run(frame, start);
    keep_outputs(engine, frame, start, trials);
  }
}

Trials largest_moves(const Trials& plain, std::size_t columns, Reruns reruns,
                     const std::function<void(std::uint64_t way, Trials& out)>& rerun) {
  Trials moves(columns, plain.first(), plain.count());
  Trials other = moves;
  for (std::uint64_t way = 1; way <= reruns.ways; ++way) {
    rerun(way, other);
    for (std::size_t q = 0; q < columns; ++q) {
      for (std::size_t row = 0; row < plain.count(); ++row) {
        const double moved = std::abs(other.column(q)[row] - plain.column(q)[row]);
        double& most = moves.column(q)[row];
        most = std::max(most, std::isfinite(moved) ? reruns.share * moved : reruns.beyond_measure);
      }
    }
  }
  return moves;
}

void run_batches(const Engine& engine, StreamKey key, Trials& out) {
  fill_by_batch(engine, key, out, [&](Frame& frame, std::uint64_t) { engine.run(frame); });
}

Trials rounding_of(const Engine& engine, StreamKey key, const Trials& trials) {
  return largest_moves(
      trials, engine.outputs(), thorough_shaking, [&](std::uint64_t way, Trials& out) {
        fill_quietly(engine, key, out, [&](Frame& frame) { engine.run_shaken(frame, way); });
      });
}

Rehearsal rehearse(const Engine& engine) {
  Rehearsal rehearsal{.errors = std::vector<double>(engine.outputs())};
  Trials plain(engine.outputs(), 0, engine.packs() * lanes);
  fill_quietly(engine, {}, plain, [&](Frame& frame) { engine.run(frame); });
  const Trials moves =
      largest_moves(plain, engine.outputs(), {.ways = 1}, [&](std::uint64_t, Trials& out) {
        fill_quietly(engine, {}, out,
                     [&](Frame& frame) { rehearsal.cost = engine.run_shaken(frame, 0); });
      });
  for (std::size_t q = 0; q < engine.outputs(); ++q)
    rehearsal.errors[q] = usual_rounding(plain.column(q), moves.column(q));
  rehearsal.lost = lost_to_range(engine, plain);
  return rehearsal;
}

}  // namespace genbound::model
