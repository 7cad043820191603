#pragma once

#include <array>
#include <cstdint>

namespace genbound {

/// An e-detector (Shin, Ramdas and Rinaldo) for a rise in the mean of values in [0, 1] above w.
/// One unit of wealth is shared out over bets of several sizes λ_k, and over the rows j at which a
/// bet may start:
///
///     M_t = Σ_j π_j · mean_k Π_(i = j … t) (1 + λ_k (z_i − w)),    Σ_j π_j = 1.
///
/// A bet that has not started keeps its share. If no conditional mean is above w, M is a
/// supermartingale, and so ever reaches x with probability at most 1/x.
class ChangeDetector {
 public:
  explicit ChangeDetector(double null_mean);

  /// `row` is only a name, for `change_row`.
  void add(double z, std::uint64_t row);

  /// ln M
  double log_wealth() const;
  /// The start of the bet that has multiplied its share most, as in Page's CUSUM: the shares
  /// themselves would draw it to the first rows. Ask when the wealth first is large.
  std::uint64_t change_row() const;

  /// Calls `visit` on each number that `add` changes.
  template <class Visit>
  void for_each_number(const Visit& visit) {
    visit(rows_, waiting_);
    for (Account& a : accounts_) visit(a.wealth, a.exponent, a.best_gain, a.best_start);
  }

 private:
  /// All the bets of one size. They gain by the same factor, so their sum is enough.
  struct Account {
    double lambda = 0;
    /// The sum is wealth · 2^exponent: after a change it outgrows a double.
    double wealth = 0;
    std::int64_t exponent = 0;
    double best_gain = 0;
    std::uint64_t best_start = 0;
  };

  double null_mean_;
  /// λ_k = 2^−k/w. The largest risks half of its wealth on a row, and the smallest gains from any
  /// rise of over 2^−17.
  std::array<Account, 16> accounts_;
  double rows_ = 0;
  /// The shares of the rows to come: 1/ln(t + e).
  double waiting_ = 1;
};

}  // namespace genbound
