#include "theory/planner.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "theory/binomial.hpp"

namespace genbound::planner {
namespace {

/// Whole numbers are exact in a double up to here.
constexpr double largest_count = 9e15;

/// The sign test's power given j disagreements, each of which favours the new model with chance p.
/// Going from j to j + 1 moves each tail by one term, so the table costs O(1) an entry.
class ConditionalPower {
 public:
  ConditionalPower(double p, double delta) : p_(p), delta_(delta) {}

  double at(std::size_t j) {
    while (powers_.size() <= j) extend();
    return powers_[j];
  }

 private:
  /// P[Bin(j, p) = c], from P[Bin(j, ½) = c].
  double tilted(double fair, double j, double c) const {
    if (p_ >= 1) return c == j ? 1 : 0;
    return fair * std::exp(c * std::log1p(2 * p_ - 1) + (j - c) * std::log1p(1 - 2 * p_));
  }

  void extend() {
    const auto j = static_cast<double>(powers_.size());
    size_ += below_ / 2;
    double power = powers_.back() + p_ * tilted(below_, j - 1, critical_ - 1);
    below_ *= j / (2 * (j + 1 - critical_));
    while (size_ > delta_) {
      below_ *= (j + 1 - critical_) / critical_;
      size_ -= below_;
      power -= tilted(below_, j, critical_);
      ++critical_;
    }
    powers_.push_back(power);
  }

  double p_;
  double delta_;
  std::vector<double> powers_{0};
  double critical_ = 1;  // c_j, the least c with P[Bin(j, ½) ≥ c] ≤ δ
  double size_ = 0;      // that probability
  double below_ = 1;     // P[Bin(j, ½) = c_j − 1]
};

}  // namespace

double slack_floor(const Question& q, double log_term) {
  return q.range * std::sqrt(log_term / (2 * q.n));
}

std::optional<double> new_training_samples(const Question& q, double log_term) {
  const double room = q.epsilon - slack_floor(q, log_term);
  if (room <= 0) return std::nullopt;
  return std::max(1.0, std::ceil(q.range * q.range * log_term / (2 * room * room)) - q.n);
}

double paper_log_term(const Question& q) {
  return std::log(2 / q.delta);
}

double finite_class_log_term(const Question& q, double log_hypotheses) {
  return log_hypotheses + std::log(4 / q.delta);
}

DecisionRule hoeffding_rule(const Question& q, double samples) {
  return {q.range * std::sqrt(-2 * std::log(q.delta) / samples)};
}

DecisionRule bernstein_rule(const Question& q, double samples) {
  const double alarm = std::log(2 / q.delta);
  return {14 * q.range * alarm / (3 * (samples - 1)), std::sqrt(2 * alarm / samples)};
}

double hoeffding_samples(const Question& q) {
  const double roots = std::sqrt(-std::log(q.delta)) + std::sqrt(-std::log1p(-q.power));
  return std::ceil(2 * std::pow(q.range * roots / q.epsilon, 2));
}

std::optional<double> bernstein_samples(const Question& q) {
  const double r = q.range;
  const double miss = std::log(2 / (1 - q.power));
  const double v = std::max(0.0, q.disagreement * r * r - q.epsilon * q.epsilon);
  const auto suffices = [&](double k) {
    const double deviation = std::sqrt(v) + 2 * r * std::sqrt(2 * miss / (k - 1));
    const DecisionRule rule = bernstein_rule(q, k);
    const double threshold = deviation * rule.per_deviation + rule.constant;
    return threshold + std::sqrt(2 * v * miss / k) + 2 * r * miss / (3 * k) <= q.epsilon;
  };
  if (!suffices(largest_count)) return std::nullopt;
  double too_few = 1;
  double enough = largest_count;
  while (enough - too_few > 1) {
    const double middle = too_few + std::floor((enough - too_few) / 2);
    (suffices(middle) ? enough : too_few) = middle;
  }
  return enough;
}

std::optional<SignTest> sign_test(const Question& q) {
  const double p = std::min(1.0, 0.5 + q.epsilon / (2 * q.disagreement * q.range));
  ConditionalPower conditional(p, q.delta);
  for (double k = 1; k * q.disagreement <= most_disagreements && k <= largest_count;) {
    const CountLaw law = binomial_law(static_cast<std::int64_t>(k), q.disagreement, 1e-18);
    double power = 0;
    for (auto j = static_cast<std::size_t>(law.first); const double chance : law.probabilities) {
      power += chance * conditional.at(j++);
    }
    if (power >= q.power) return SignTest{k, power};
    // The power is not monotone in k, so the scan goes upward. But one more point is a
    // disagreement with chance q, and that changes the power by at most one binomial term.
    const double variance = static_cast<double>(law.first) * p * (1 - p);
    const double largest_term = std::min(1.0, 1 / std::sqrt(2 * std::numbers::e * variance));
    k += std::max(1.0, std::floor((q.power - power) / (q.disagreement * largest_term)));
  }
  return std::nullopt;
}

}  // namespace genbound::planner
