#include <fmt/format.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "check/search/shrink.hpp"

namespace genbound {
namespace {

/// Readings spent on winning a violation back after a size was cut.
constexpr int repair_steps = 40;

class Shrinker {
 public:
  Shrinker(const SearchSpace& space, Prober& prober, Draws& draws, const Candidate& suspect)
      : space_(space), prober_(prober), draws_(draws), path_{suspect} {}

  std::vector<Candidate> run() {
    // Cheap cuts first; then cuts that the other keys may compensate for.
    for (int failures = 0; failures < 3 && prober_.spent() < 0.8;) {
      while (prober_.spent() < 0.8 && cut_sizes(0)) {
      }
      failures = cut_sizes(repair_steps) ? 0 : failures + 1;
    }
    for (int pass = 0; pass < 2; ++pass) {
      for (std::size_t i = 0; i < current().size(); ++i) simplify(i);
    }
    return path_;
  }

 private:
  const Candidate& current() const { return path_.back(); }

  bool accept(const Reading& reading) {
    if (!(reading.score > 0) || !prober_.screens_as_violated(reading.candidate)) return false;
    path_.push_back(reading.candidate);
    return true;
  }

  /// The current point with its sizes, or the one at `only`, times `factor`.
  Candidate scaled(double factor, std::optional<std::size_t> only) const {
    Candidate candidate = current();
    for (std::size_t i = 0; i < candidate.size(); ++i) {
      const Dimension& dimension = space_.dimensions()[i];
      if (!dimension.is_size() || (only && i != *only)) continue;
      candidate[i] = std::max(dimension.range.between->lo,
                              std::min(std::floor(factor * candidate[i]), candidate[i]));
    }
    return candidate;
  }

  bool cut_sizes(int repairs) {
    const double size = space_.size(current());
    std::vector<Candidate> tried;
    for (const double factor : {0.0, 0.1, 0.5, 0.8, 0.95}) {
      if (repairs > 0 && factor < 0.5) continue;
      for (std::size_t i = 0; i <= current().size() && prober_.spent() < 0.8; ++i) {
        const Candidate candidate = scaled(factor, i == 0 ? std::nullopt : std::optional(i - 1));
        if (space_.size(candidate) >= size || std::count(tried.begin(), tried.end(), candidate) > 0)
          continue;
        tried.push_back(candidate);
        if (climb(candidate, (size + space_.size(candidate)) / 2, repairs)) return true;
      }
    }
    return false;
  }

  /// Climbs from a candidate among points no larger than `largest`, until one is violated.
  bool climb(const Candidate& start, double largest, int steps) {
    Reading best = prober_.read(start);
    if (accept(best)) return true;
    for (int step = 0, attempts = 0; step < steps && attempts < 10 * steps; ++attempts) {
      const Candidate next = space_.nearby(best.candidate, draws_);
      if (space_.size(next) > largest || next == best.candidate) continue;
      ++step;
      Reading reading = prober_.read(next);
      if (reading.score <= best.score) continue;
      best = std::move(reading);
      if (prober_.spent() >= 0.8) return false;
      if (accept(best)) return true;
    }
    return false;
  }

  /// Values for one key, simplest first.
  std::vector<double> simple_values(std::size_t i) const {
    const Dimension& dimension = space_.dimensions()[i];
    const double value = current()[i];
    if (!dimension.range.between) return {0};
    std::vector<double> values;
    if (dimension.is_real()) values = {dimension.usual, 0, 1};
    for (int digits = 1; digits <= 3 && value != 0; ++digits) {
      const double unit = std::pow(10, std::floor(std::log10(std::abs(value))) + 1 - digits);
      for (const double multiple : {std::floor(value / unit + 1e-9), std::ceil(value / unit)}) {
        const double rounded = round_to_digits(multiple * unit, 4);
        if (dimension.is_real() || (unit >= 1 && rounded <= 1.1 * value)) values.push_back(rounded);
      }
    }
    std::erase_if(values, [&](double x) { return !dimension.range.between->contains(x); });
    return values;
  }

  void simplify(std::size_t i) {
    for (const double value : simple_values(i)) {
      if (value == current()[i] || prober_.spent() > 1.3) return;
      Candidate candidate = current();
      candidate[i] = value;
      if (accept(prober_.read(candidate))) return;
    }
  }

  const SearchSpace& space_;
  Prober& prober_;
  Draws& draws_;
  std::vector<Candidate> path_;
};

}  // namespace

std::vector<Candidate> shrink(const SearchSpace& space, Prober& prober, Draws& draws,
                              const Candidate& suspect) {
  return Shrinker(space, prober, draws, suspect).run();
}

}  // namespace genbound
