#include "sim/online/oracle.hpp"

#include <algorithm>
#include <utility>

#include "theory/count_laws.hpp"

namespace genbound::online {
namespace {

/// An outcome is a pair of counts: one for the old model, and then one for the added points.
class Pairs {
 public:
  Pairs(const Listing& request, double possible_pairs)
      : request_(request), bits_(std::ceil(request.cutoff + std::log2(possible_pairs))) {}

  /// A pair may be left out if it is less likely than 2^−bits.
  double bits() const { return bits_; }

  /// Counts the work, and says whether all of it so far is allowed.
  bool affords(double work, double pairs = 0) {
    return (listed_.work += work) + pairs * cost_of_pair() <= request_.work_limit;
  }

  /// `second_of(i)` is the law of the second count, given the first.
  template <class SecondOf, class OldRisks, class NewRisks>
  Listed list(const EnclosedCounts& first, SecondOf second_of, OldRisks old_risks,
              NewRisks new_risks, const Visit& visit) {
    listed_.complete = first.complete;
    const double cost = cost_of_pair();
    for (std::int64_t i = first.first; const Real& p_first : first.probabilities) {
      const EnclosedCounts& second = second_of(i);
      const ExactRisks old_model = old_risks(i);
      const double least = -bits_ - 2 - p_first.log2_size();
      listed_.complete = listed_.complete && second.complete;
      for (std::int64_t j = second.first; const Real& p_second : second.probabilities) {
        if (p_second.log2_size() < least) {
          listed_.complete = false;
        } else {
          visit(old_model, new_risks(i, j), p_first * p_second);
          listed_.work += cost;
        }
        ++j;
      }
      ++i;
    }
    return listed_;
  }

 private:
  double cost_of_pair() const {
    return request_.cost_of_outcome + Precision::cost_of_product() + 300;
  }

  const Listing& request_;
  double bits_;
  Listed listed_;
};

/// Sums over the flipped labels among the first n points and among the added ones.
/// `risks_of(flips, size)` describes a model trained on `size` points.
template <class RisksAfter>
std::optional<Listed> list_flips(const Real& noise, std::int64_t n, std::int64_t added,
                                 const Listing& request, const Visit& visit, RisksAfter risks_of) {
  Pairs pairs(request, static_cast<double>(n + 1) * static_cast<double>(added + 1));
  const double firsts = binomial_span(n, noise.value(), pairs.bits());
  const double seconds = binomial_span(added, noise.value(), pairs.bits());
  const double cost_of_count = 3 * Precision::cost_of_sum() + 2 * Precision::cost_of_product();
  // Pairs of two rare counts are left out, and the spans are generous.
  const double share = added > 0 ? 0.5 : 1;
  if (!pairs.affords((firsts + seconds) * cost_of_count, share * firsts * seconds)) return {};
  const EnclosedCounts second = enclosed_binomial(added, noise, pairs.bits());
  return pairs.list(
      enclosed_binomial(n, noise, pairs.bits()),
      [&](std::int64_t) -> const EnclosedCounts& { return second; },
      [&](std::int64_t flips) { return risks_of(flips, n); },
      [&](std::int64_t flips, std::int64_t more) { return risks_of(flips + more, n + added); },
      visit);
}

/// Without noise the table errs exactly on the unseen cells whose label is not 0.
std::optional<Listed> list_unseen(const World& world, std::int64_t n, std::int64_t added,
                                  const Listing& request, const Visit& visit) {
  const auto cells = static_cast<std::int64_t>(world.cells);
  const std::int64_t marked = std::count_if(world.slot_of_row.begin(), world.slot_of_row.end(),
                                            [&](auto slot) { return slot >= world.cells; });
  const auto size = static_cast<double>(marked + 1);
  Pairs pairs(request, size * size);
  Occupancy after_old(cells, marked, n, pairs.bits());
  Occupancy after_new(cells, marked, added, pairs.bits());
  const auto cost_of = [](const Occupancy& occupancy, double watched) {
    const Precision its(occupancy.precision());
    return watched * (watched * Precision::cost_of_sum() / 2 + 30 * Precision::cost_of_product());
  };
  if (!pairs.affords(cost_of(after_old, size))) return {};

  const EnclosedCounts first = after_old.law(marked);
  const auto band = static_cast<double>(first.probabilities.size());
  const double most = static_cast<double>(first.first) + band;
  const double seconds = std::min({band, most, static_cast<double>(added + 1)});
  const double laws = cost_of(after_new, most) + 4 * band * seconds * Precision::cost_of_product();
  if (!pairs.affords(laws, band * seconds / 2)) return {};
  const auto risks = [&](std::int64_t unseen) {
    const Real risk = Real::fraction(unseen, cells);
    return ExactRisks{risk, risk, 0};
  };
  return pairs.list(
      first, [&](std::int64_t unseen) { return after_new.law(unseen); }, risks,
      [&](std::int64_t, std::int64_t unseen) { return risks(unseen); }, visit);
}

}  // namespace

std::optional<Listed> list_risks(std::string_view learner, const World& world, Sizes sizes,
                                 const Listing& request, const Visit& visit) {
  auto n = static_cast<std::int64_t>(sizes.n);
  auto added = static_cast<std::int64_t>(sizes.added);
  // If only one model is asked about, one count will do.
  if (!request.needs({"gap", "p_joint", "p_theorem", "p_corollary"})) {
    if (!request.needs({"risk_old", "clean_old", "emp_old", "p_old"})) {
      n += std::exchange(added, 0);
    } else if (!request.needs({"risk_new", "clean_new", "emp_new", "p_new"})) {
      added = 0;
    }
  }
  const Real noise = request.given("noise");
  if (learner == "fixed") {
    return list_flips(noise, n, added, request, visit, [&](auto flips, auto size) {
      return ExactRisks{noise, 0, Real::fraction(flips, size)};
    });
  }
  // Two different models also differ on the holdout, which these sums do not cover.
  if (learner != "table" || request.needs({"holdout_gain", "p_holdout"})) return {};
  if (noise.is_zero()) return list_unseen(world, n, added, request, visit);
  if (world.cells != 1 || world.classes != 2) return {};
  return list_flips(noise, n, added, request, visit, [&](auto flips, auto size) {
    const bool misled = 2 * flips > size;
    return misled ? ExactRisks{1 - noise, 1, Real::fraction(size - flips, size)}
                  : ExactRisks{noise, 0, Real::fraction(flips, size)};
  });
}

}  // namespace genbound::online
