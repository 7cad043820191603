#pragma once

#include "sim/model/engine/engine.hpp"
#include "sim/simulation.hpp"

/// A model's trials. Their rounding is measured, not proven: trials are run again with every
/// rounded number shaken, to see how far their quantities move.
namespace genbound::model {

/// Copies the outputs of the batch that starts at trial `start` to the trials that it has.
void keep_outputs(const Engine& engine, const Frame& frame, std::uint64_t start, Trials& trials);

/// Calls `run(frame, start)` on each batch that has some of the trials, and keeps their outputs. A
/// batch always has the same trials and the same generator, so a trial depends on nothing else.
void fill_by_batch(const Engine& engine, StreamKey key, Trials& trials,
                   const std::function<void(Frame&, std::uint64_t start)>& run);

/// How to compare trials with the same ones, rounded otherwise.
struct Reruns {
  std::uint64_t ways;
  /// The part of a move that counts.
  double share = 1;
  /// What counts for a move that is not finite.
  double beyond_measure = infinity;
};

/// One shake may happen to move a value little. A quarter of one is still 32 roundings.
inline constexpr Reruns thorough_shaking{.ways = 6, .share = 0.25, .beyond_measure = 0};

/// How far each value moves at most, when `rerun(way, out)` fills `out` in each way from 1 on.
Trials largest_moves(const Trials& plain, std::size_t columns, Reruns reruns,
                     const std::function<void(std::uint64_t way, Trials& out)>& rerun);

/// Fills `out`. Throws a Fault.
void run_batches(const Engine& engine, StreamKey key, Trials& out);

/// How far rounding may have moved each value of these trials.
Trials rounding_of(const Engine& engine, StreamKey key, const Trials& trials);

/// What one batch shows of all.
struct Rehearsal {
  /// Of a trial, without the steps that were skipped.
  double cost = 0;
  /// For each output, how far rounding usually moves it at most.
  std::vector<double> errors;
  /// For each output, how far from 0 or ∞ it would be if nothing had left a double's range.
  std::vector<double> lost;
};

Rehearsal rehearse(const Engine& engine);

}  // namespace genbound::model
