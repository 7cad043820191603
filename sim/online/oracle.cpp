#include "sim/online/oracle.hpp"

#include <algorithm>

#include "theory/binomial.hpp"

namespace genbound::online {
namespace {

constexpr double cost_of_outcome = 60;

/// Sums over the flipped labels among the first n points and among the added ones.
/// `risks_of(flips, size)` describes a model trained on `size` points.
template <class RisksOf>
bool enumerate_flips(double noise, std::int64_t n, std::int64_t added, const Enumeration& request,
                     const Visit& visit, RisksOf risks_of) {
  const CountLaw first = binomial_law(n, noise, request.cutoff);
  const CountLaw second = binomial_law(added, noise, request.cutoff);
  const auto outcomes =
      static_cast<double>(first.probabilities.size() * second.probabilities.size());
  if (outcomes * cost_of_outcome > request.work_limit) return false;
  std::int64_t old_flips = first.first;
  for (const double p_first : first.probabilities) {
    const Risks old_model = risks_of(old_flips, n);
    const double least = request.cutoff / p_first;
    std::int64_t flips = old_flips++ + second.first;
    for (const double p_second : second.probabilities) {
      if (p_second >= least) visit(old_model, risks_of(flips, n + added), p_first * p_second);
      ++flips;
    }
  }
  return true;
}

/// The law of how many of `marked` cells are still unseen after `draws` points.
std::vector<double> unseen_law(std::size_t marked, double cells, std::int64_t draws,
                               double cutoff) {
  std::vector<double> law(marked + 2);
  law[marked] = 1;
  std::size_t lo = marked;  // all the mass is on lo..hi
  std::size_t hi = marked;
  for (std::int64_t i = 0; i < draws && hi > 0; ++i) {
    if (lo > 0) --lo;
    for (std::size_t u = lo; u <= hi; ++u) {
      const auto unseen = static_cast<double>(u);
      law[u] = (law[u] * (cells - unseen) + law[u + 1] * (unseen + 1)) / cells;
    }
    for (; law[hi] < cutoff && hi > lo; --hi) law[hi] = 0;
    for (; law[lo] < cutoff && lo < hi; ++lo) law[lo] = 0;
  }
  return law;
}

/// Without noise the table errs exactly on the unseen cells whose label is not 0.
bool enumerate_unseen(const World& world, std::int64_t n, std::int64_t added,
                      const Enumeration& request, const Visit& visit) {
  const auto cells = static_cast<double>(world.cells);
  const auto marked =
      static_cast<std::size_t>(std::count_if(world.slot_of_row.begin(), world.slot_of_row.end(),
                                             [&](auto slot) { return slot >= world.cells; }));
  const auto size = static_cast<double>(marked);
  const double band = std::min(size, std::sqrt(-2 * size * std::log(request.cutoff)));
  const double work =
      2 * band * static_cast<double>(n + added) + size * size + band * band * cost_of_outcome / 2;
  if (work > request.work_limit) return false;

  const double fine_cutoff = std::max(request.cutoff * 1e-10, 1e-307);
  const std::vector<double> after_old = unseen_law(marked, cells, n, fine_cutoff);
  // Row u: the law of how many of u given cells the added points miss.
  std::vector<double> row = unseen_law(marked, cells, added, fine_cutoff);
  const auto risks = [&](std::size_t unseen) {
    return Risks{static_cast<double>(unseen) / cells, static_cast<double>(unseen) / cells, 0};
  };
  for (std::size_t u = marked;; --u) {
    for (std::size_t v = 0; v <= u && after_old[u] > 0; ++v) {
      if (row[v] >= request.cutoff / after_old[u]) visit(risks(u), risks(v), after_old[u] * row[v]);
    }
    if (u == 0) return true;
    // Cells are exchangeable, so leaving one out at random gives the row for u − 1.
    for (std::size_t v = 0; v < u; ++v) {
      row[v] = (row[v] * static_cast<double>(u - v) + row[v + 1] * static_cast<double>(v + 1)) /
               static_cast<double>(u);
      if (row[v] < fine_cutoff) row[v] = 0;
    }
  }
}

double share(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

bool enumerate_risks(std::string_view learner, const World& world, std::int64_t n,
                     std::int64_t added, const Enumeration& request, const Visit& visit) {
  const double noise = world.noise;
  if (!request.needs({"risk_new", "clean_new", "emp_new", "gap", "p_new", "p_joint", "p_theorem",
                      "p_corollary"})) {
    added = 0;
  }
  if (learner == "fixed") {
    return enumerate_flips(noise, n, added, request, visit, [&](auto flips, auto size) {
      return Risks{noise, 0, share(flips, size)};
    });
  }
  // Two different models also differ on the holdout, which these sums do not cover.
  if (learner != "table" || request.needs({"holdout_gain", "p_holdout"})) return false;
  if (noise == 0) return enumerate_unseen(world, n, added, request, visit);
  if (world.cells != 1 || world.classes != 2) return false;
  return enumerate_flips(noise, n, added, request, visit, [&](auto flips, auto size) {
    const bool misled = 2 * flips > size;
    return misled ? Risks{1 - noise, 1, share(size - flips, size)}
                  : Risks{noise, 0, share(flips, size)};
  });
}

}  // namespace genbound::online
