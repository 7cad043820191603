#include "theory/change_detector.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace genbound {
namespace {

/// Moves powers of two between the two, so that an exponent above 0 goes with a wealth of at least
/// 2^100. Beside that, a new bet's share is lost in rounding, scaled or not.
void rescale(double& wealth, std::int64_t& exponent) {
  while (wealth >= 0x1p200) {
    wealth *= 0x1p-100;
    exponent += 100;
  }
  if (exponent > 0 && wealth < 0x1p100) {
    wealth *= 0x1p100;
    exponent -= 100;
  }
}

}  // namespace

ChangeDetector::ChangeDetector(double null_mean) : null_mean_(null_mean) {
  double lambda = 1 / std::max(null_mean, 1e-100);  // so that no row's gain overflows
  for (Account& account : accounts_) account.lambda = lambda /= 2;
}

void ChangeDetector::add(double z, std::uint64_t row) {
  // π_j = 1/ln(j − 1 + e) − 1/ln(j + e) falls hardly faster than 1/j, so a late start costs little.
  const double still_waiting = 1 / std::log(++rows_ + std::numbers::e);
  const double share = (waiting_ - still_waiting) / static_cast<double>(accounts_.size());
  waiting_ = still_waiting;
  for (Account& account : accounts_) {
    const double factor = 1 + account.lambda * (std::clamp(z, 0.0, 1.0) - null_mean_);
    if (account.best_gain < 1) account.best_start = row;
    account.best_gain = std::max(account.best_gain, 1.0) * factor;
    account.wealth = (account.wealth + share) * factor;
    rescale(account.wealth, account.exponent);
  }
}

double ChangeDetector::log_wealth() const {
  std::int64_t top = 0;
  for (const Account& account : accounts_) top = std::max(top, account.exponent);
  const auto scaled = [top](double wealth, std::int64_t exponent) {
    return exponent == top ? wealth : wealth * std::exp2(static_cast<double>(exponent - top));
  };
  double total = scaled(waiting_, 0);
  for (const Account& account : accounts_) total += scaled(account.wealth, account.exponent);
  return std::log(total) + static_cast<double>(top) * std::numbers::ln2;
}

std::uint64_t ChangeDetector::change_row() const {
  const auto poorer = [](const Account& a, const Account& b) { return a.best_gain < b.best_gain; };
  return std::max_element(accounts_.begin(), accounts_.end(), poorer)->best_start;
}

}  // namespace genbound
