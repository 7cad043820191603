#include "sim/model/exact/batches.hpp"

#include <algorithm>

#include "sim/exact.hpp"
#include "sim/model/exact/counted_draws.hpp"
#include "sim/model/exact/groups.hpp"
#include "sim/model/trials.hpp"

namespace genbound::model {
namespace {

/// Rough nanoseconds for an outcome, or for a group of equal ones.
constexpr double cost_of_grouping = 20;
constexpr double cost_of_weighing = 30;
constexpr double cost_of_a_real = 700;
/// More groups than this are reported in doubles, if the request allows it.
constexpr double most_enclosed_groups = 1 << 15;
/// In a logarithm: how far apart the probabilities that share a unit may be.
constexpr double span_of_a_unit = 64;

/// Hands groups of outcomes to a request.
struct Reporter {
  std::span<const Quantity> quantities;
  std::span<const std::size_t> needed;
  const Listing& request;

  /// A row may go on with an error for each value, which is 0 where the declared one will do.
  void one_by_one(const Groups& groups, double denominator) const {
    std::vector<Real> outcome(quantities.size());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const std::span<const double> row = groups.row(group);
      for (std::size_t i = 0; i < needed.size(); ++i) {
        const double error = row.size() > needed.size() ? row[needed.size() + i] : 0;
        // An infinity may be an overflow.
        outcome[needed[i]] = std::isinf(row[i]) ? Real::unknown()
                             : error > 0        ? Real::around(row[i], error)
                                                : true_value(quantities[needed[i]], row[i]);
      }
      request.receive(outcome, groups.probability(group, denominator));
    }
  }

  void many_at_once(const Groups& groups) const {
    struct Member {
      std::size_t group;
      LogChance chance;
    };
    std::map<double, std::vector<Member>> by_unit;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const LogChance chance = groups.log_chance(group);
      by_unit[span_of_a_unit * std::ceil(chance.log / span_of_a_unit)].push_back({group, chance});
    }
    for (const auto& [log_unit, members] : by_unit) {
      Trials outcomes(quantities.size(), 0, members.size());
      std::vector<double> weights;
      double error = 0;
      for (const auto& [group, chance] : members) {
        for (std::size_t i = 0; i < needed.size(); ++i)
          outcomes.column(needed[i])[weights.size()] = groups.row(group)[i];
        weights.push_back(std::exp(chance.log - log_unit));
        error = std::max(error, chance.error + 0x1p-52 * (span_of_a_unit + 2));
      }
      request.receive_many(outcomes, weights, real::exp(Real::around(log_unit, error)));
    }
  }
};

/// The largest error that a value's declared rounding covers. A whole number that moves no more
/// than others is taken as it is.
double covered_error(Rounding rounding, double value) {
  rounding.spares_whole_numbers = false;
  return std::max(rounding.error_at(value),
                  rounding.denominator > 0 ? 0.25 / rounding.denominator : 0);
}

/// Runs the outcomes, a batch at a time. The declared rounding is that of usual ones, and a rare
/// one may lose far more, to cancellation or a nearly singular matrix. So each is shaken.
class OutcomeBatch {
 public:
  OutcomeBatch(const Program& program, const Engine& engine, CountedDraws& draws,
               std::span<const Quantity> quantities, std::span<const std::size_t> needed)
      : engine_(engine),
        draws_(draws),
        quantities_(quantities),
        needed_(needed),
        shakes_(std::any_of(needed.begin(), needed.end(),
                            [&](std::size_t q) { return program.outputs[q].kind == Kind::real; })),
        values_(engine.outputs(), 0, size()),
        moves_(values_) {}

  std::size_t size() const { return engine_.packs() * lanes; }
  /// Rough nanoseconds for an outcome.
  double cost() const { return (shakes_ ? 3 : 1) * engine_.cost() + draws_.cost(); }

  /// One shake tells whether any outcome is rough.
  void run(std::uint64_t first) {
    first_ = first;
    run_in_way(1);
    if (!shakes_) return;
    moves_ = largest_moves(
        values_, engine_.outputs(), {.ways = 1, .beyond_measure = 0},
        [&](std::uint64_t, Trials& out) { keep_outputs(engine_, twin_.frame, 0, out); });
    for (std::size_t trial = 0; trial < size() && !has_rough_; ++trial)
      has_rough_ = moves_too_far(trial) && chance(trial).is_possible();
  }

  /// More shakes tell how rough. One alone would miss a few of many, so from the first rough
  /// outcome on, every batch gets them. Returns the work.
  double measure_errors() {
    if (!has_rough_) return 0;
    moves_ = largest_moves(values_, engine_.outputs(), thorough_shaking,
                           [&](std::uint64_t way, Trials& out) {
                             run_in_way(way);
                             keep_outputs(engine_, twin_.frame, 0, out);
                           });
    return static_cast<double>(thorough_shaking.ways * size()) * cost();
  }

  LogChance chance(std::size_t trial) const { return draws_.chance(trial / lanes, trial % lanes); }
  /// Whether a needed value is rounded by more than it declares.
  bool is_rough(std::size_t trial) const { return has_rough_ && moves_too_far(trial); }

  /// The needed values; and their errors, if the row has room for those.
  void read(std::size_t trial, std::span<double> row) const {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = i < needed_.size() ? values_.column(needed_[i])[trial]
                                  : uncovered_error(needed_[i - needed_.size()], trial);
    }
  }

 private:
  void run_in_way(std::uint64_t way) {
    Frame frame = engine_.frame();
    draws_.start(frame, engine_.packs(), first_);
    if (shakes_) {
      engine_.run_beside(frame, twin_, way);
    } else {
      engine_.run(frame);
    }
    keep_outputs(engine_, frame, 0, values_);
  }

  double uncovered_error(std::size_t q, std::size_t trial) const {
    const double moved = moves_.column(q)[trial];
    return moved > covered_error(quantities_[q].rounding, values_.column(q)[trial]) ? moved : 0;
  }

  bool moves_too_far(std::size_t trial) const {
    return std::any_of(needed_.begin(), needed_.end(),
                       [&](std::size_t q) { return uncovered_error(q, trial) > 0; });
  }

  const Engine& engine_;
  CountedDraws& draws_;
  std::span<const Quantity> quantities_;
  std::span<const std::size_t> needed_;
  bool shakes_;
  std::uint64_t first_ = 0;
  bool has_rough_ = false;
  Twin twin_;
  Trials values_;
  Trials moves_;
};

}  // namespace

std::optional<Listed> list_in_batches(const Program& program, const OutcomeSpace& space,
                                      std::span<const Quantity> quantities,
                                      std::span<const std::size_t> needed, const Listing& request) {
  if (!(space.most < 0x1p31) || space.most * (cost_of_grouping + space.digits) > request.work_limit)
    return std::nullopt;
  CountedDraws draws;
  auto next = space.draws.begin();
  const auto kernel_of = [&](const Instruction& draw, const Geometry& geometry) {
    // The engine may have dropped a draw that nothing reads.
    while (next->buffer != draw.out.buffer) ++next;
    return draws.add(*next++, geometry);
  };
  const Engine engine(program, {.draws = kernel_of});
  const auto count = static_cast<double>(draws.count());
  OutcomeBatch batch(program, engine, draws, quantities, needed);
  Listed listed{.complete = space.complete, .work = count * (batch.cost() + cost_of_grouping)};
  const double spare = request.work_limit - listed.work;
  if (spare < 0) return std::nullopt;

  const double enclosed =
      cost_of_a_real * static_cast<double>(1 + needed.size()) + request.cost_of_outcome;
  const double weighed = cost_of_weighing + request.cost_among_many;
  const bool may_weigh = request.receive_many && count * weighed <= spare;
  const double most_groups =
      std::min(spare / enclosed, may_weigh ? most_enclosed_groups : infinity);
  const Reporter reporter{quantities, needed, request};
  Groups groups(needed.size());
  bool has_weighed = false;
  const auto weigh = [&] {
    reporter.many_at_once(groups);
    listed.work += weighed * static_cast<double>(groups.size());
    groups.clear();
    has_weighed = true;
  };

  Groups rough(2 * needed.size());
  std::vector<double> row(2 * needed.size());
  const std::span<double> values = std::span(row).first(needed.size());
  double closer_work = 0;
  for (std::uint64_t first = 0; first < draws.count(); first += batch.size()) {
    const bool is_overdrawn = closer_work + enclosed * static_cast<double>(rough.size()) > spare;
    if (is_overdrawn && !has_weighed) return std::nullopt;
    batch.run(first);
    if (!is_overdrawn) closer_work += batch.measure_errors();
    for (std::size_t trial = 0; trial < batch.size(); ++trial) {
      const LogChance chance = batch.chance(trial);
      if (!chance.is_possible()) continue;
      if (!batch.is_rough(trial)) {
        batch.read(trial, values);
        groups.add(values, chance);
        continue;
      }
      batch.read(trial, row);
      // It is too late to give up, so the rest of these are one outcome, of unknown values.
      if (is_overdrawn) std::fill(row.begin(), row.end(), infinity);
      rough.add(row, chance);
    }
    if (static_cast<double>(groups.size()) <= most_groups) continue;
    if (!may_weigh) return std::nullopt;
    weigh();
  }
  reporter.one_by_one(rough, draws.denominator());
  listed.work += closer_work + enclosed * static_cast<double>(rough.size());
  if (has_weighed) {
    weigh();
  } else {
    reporter.one_by_one(groups, draws.denominator());
    listed.work += enclosed * static_cast<double>(groups.size());
  }
  return listed;
}

}  // namespace genbound::model
