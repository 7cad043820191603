#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "theory/interval.hpp"

namespace genbound {

/// A test by betting (Waudby-Smith and Ramdas) that values in [0, 1] have a mean above `null_mean`.
/// If no conditional mean is, it alarms with probability at most δ/2, however often it is looked
/// at.
class Monitor {
 public:
  struct Options {
    double null_mean;
    double delta = 0.05;
    /// Start afresh after this many rows, giving block j the level δ/(j(j + 1)); 0 for never.
    std::uint64_t restart_every = 0;
    /// Whether to keep the current block's rows, which `interval` needs.
    bool keeps_rows = true;
  };

  explicit Monitor(Options options);

  void add(double z);

  std::uint64_t rows() const { return rows_; }
  double mean() const { return total_ / static_cast<double>(rows_); }
  /// The first row, from 1, at which the wealth reached the threshold.
  std::optional<std::uint64_t> alarm_row() const { return alarm_row_; }

  /// These describe the current block.
  std::uint64_t block_rows() const { return block_.rows; }
  double log_wealth() const { return block_.log_wealth; }
  /// L = ln(2/δ)
  double threshold() const { return block_.threshold; }
  /// After the block's first `rows` rows. If the mean is constant, all these intervals cover it
  /// together with probability at least 1 − δ.
  Interval interval(std::size_t rows) const;
  double mean_after(std::size_t rows) const;

 private:
  struct Bet {
    double z;
    double lambda;
  };
  struct Block {
    double threshold;
    std::uint64_t rows = 0;
    double sum = 0.5;
    double squared_deviations = 0.25;
    double log_wealth = 0;
    std::vector<Bet> bets;
  };

  void start_block();
  double lower_end(std::size_t rows, bool mirrored) const;

  Options options_;
  Block block_{};
  double blocks_ = 0;
  std::uint64_t rows_ = 0;
  double total_ = 0;
  std::optional<std::uint64_t> alarm_row_;
};

}  // namespace genbound
