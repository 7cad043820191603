#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "theory/change_detector.hpp"
#include "theory/interval.hpp"

namespace genbound {

/// A test by betting that values in [0, 1] have a mean above `null_mean`. If no conditional mean
/// is, it alarms with probability at most δ/2, however often it is looked at.
class Monitor {
 public:
  /// `mean` makes one bet from the first row on (Waudby-Smith and Ramdas), so a long quiet period
  /// delays it. `change` is a ChangeDetector.
  enum class Test { mean, change };

  struct Options {
    double null_mean;
    double delta = 0.05;
    /// Start afresh after this many rows, giving block j the level δ/(j(j + 1)); 0 for never.
    std::uint64_t restart_every = 0;
    /// Whether to keep the current block's rows, which `interval` needs.
    bool keeps_rows = true;
    Test test = Test::mean;
  };

  explicit Monitor(Options options);

  void add(double z);
  /// Counts a row that has no value, so that later rows keep their numbers.
  void skip();

  /// With those that were skipped.
  std::uint64_t rows() const { return rows_; }
  std::uint64_t skipped_rows() const { return skipped_; }
  double mean() const { return total_ / static_cast<double>(rows_ - skipped_); }
  /// The first row, from 1, at which the wealth reached the threshold.
  std::optional<std::uint64_t> alarm_row() const { return alarm_row_; }
  /// With the alarm of Test::change: an estimate of the first row of the rise.
  std::optional<std::uint64_t> change_row() const { return change_row_; }

  /// These describe the current block, and count no skipped row.
  std::uint64_t block_rows() const { return block_.rows; }
  double log_wealth() const;
  /// L = ln(2/δ)
  double threshold() const { return block_.threshold; }
  /// After the block's first `rows` rows. If the mean is constant, all these intervals cover it
  /// together with probability at least 1 − δ.
  Interval interval(std::size_t rows) const;
  double mean_after(std::size_t rows) const;

  /// All that it has learnt, less the rows that it keeps. Another with the same options can
  /// `resume` from it, which throws std::invalid_argument if it does not fit.
  std::vector<double> state() const;
  void resume(std::span<const double> state);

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
    std::optional<ChangeDetector> detector;
  };

  void start_block();
  template <class Visit>
  void for_each_number(const Visit& visit);
  double lower_end(std::size_t rows, bool mirrored) const;

  Options options_;
  Block block_{};
  double blocks_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t skipped_ = 0;
  double total_ = 0;
  std::optional<std::uint64_t> alarm_row_;
  std::optional<std::uint64_t> change_row_;
};

/// A limit that the true mean of independent values in [0, 1] exceeds with probability at most
/// `alpha`. The order of the sample does not matter.
double mean_upper_limit(std::span<const double> sample, double alpha);

}  // namespace genbound
