#include "check/search/prober.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "check/claims/model_grid.hpp"
#include "check/verdict/study.hpp"
#include "check/verdict/verify.hpp"
#include "sim/model/model_simulation.hpp"

namespace genbound {
namespace {

/// In units of `Simulation::cost`.
constexpr double work_per_evaluation = 6e5;
constexpr double least_work_budget = 4e9;
constexpr double work_per_second = 1.2e9;
constexpr double work_of_planning = 1e5;
constexpr double work_of_an_assumption = 1e4;
constexpr double work_of_judging_a_trial = 50;
/// For each assumption that is estimated: its confidence limits, and each of its trials.
constexpr double work_of_limits = 1e5;
constexpr double work_of_an_assumed_trial = 300;
/// A first reading's usual work on trials, and on an exact sum.
constexpr double work_of_reading = 2e6;
constexpr double work_of_summing = 1e5;
/// No first reading's sum takes more, whatever its allowance.
constexpr double most_work_of_summing = 1.2e7;
constexpr double screening_work = 5e8;
constexpr double fewest_trials = 32;
constexpr double usual_trials = 256;
constexpr std::uint64_t screening_trials = 1U << 16U;
/// Readings only guide, so their intervals may be narrower than a test's.
constexpr double alpha_of_a_reading = 0.05;
/// A setting that breaks an exact assumption, or is passed over, counts for this part of one.
constexpr double price_of_rejection = 0.05;

double work_of_estimated_assumptions(const CellResult& cell) {
  double work = 0;
  for (const AssumptionResult& assumption : cell.assumptions) {
    const auto trials = static_cast<double>(assumption.finding.trials);
    if (trials > 0) work += work_of_limits + work_of_an_assumed_trial * trials;
  }
  return work;
}

/// A model without draws, whose constants are taken for the doubles that they came out as. That
/// saves tracing it again on enclosures.
class InDoubles : public Simulation {
 public:
  explicit InDoubles(const Simulation& simulation) {
    for (Constant constant : simulation.constants()) {
      constant.formula = [x = constant.value](const ExactParameters&) { return Real::binary(x); };
      add_constant(std::move(constant));
    }
  }

  double cost() const override { return 1; }
  void run(StreamKey /*key*/, Trials& /*out*/) const override {}
};

}  // namespace

/// A candidate's simulations. They are made once: their cost is known first, and then a test takes
/// them over.
class Prober::Setup {
 public:
  Setup(const Claim& searched, Block block, bool in_doubles) : claim(searched) {
    claim.grid = {std::move(block)};
    const Simulator& simulator = *searched.simulator;
    try {
      for (const CellPlan& plan : expand(claim, claim.grid, {})) {
        for (const Parameters& setting : plan.settings)
          add(simulator, simulator.complete(simulator.own(setting)), in_doubles);
      }
    } catch (const InputError& error) {
      obstacle = error.what();
    } catch (const MachineError&) {
      cost = infinity;
    }
    auto lender = std::make_shared<Simulator>(simulator);
    lender->create = [this, &simulator](const Parameters& parameters, const Population* table) {
      auto made = made_.extract(parameters.text());
      return made ? std::move(made.mapped()) : simulator.create(parameters, table);
    };
    claim.simulator = std::move(lender);
  }
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  Claim claim;
  /// Of one trial; and of all but the trials.
  double cost = 0;
  double work = work_of_planning;
  bool is_in_doubles = false;
  /// If not empty: why the parameters do not go together.
  std::string obstacle;

 private:
  void add(const Simulator& simulator, const Parameters& parameters, bool in_doubles) {
    std::unique_ptr<Simulation> simulation = simulator.create(parameters, nullptr);
    const bool has_no_draws =
        claim.model && simulation->quantities().empty() && simulation->fault().empty();
    // Enclosures of the constants take another trace, and a slower one.
    work += model::cost_of_making(*simulation) * (!has_no_draws ? 1.5 : in_doubles ? 1 : 4);
    if (has_no_draws && in_doubles) {
      simulation = std::make_unique<InDoubles>(*simulation);
      is_in_doubles = true;
    }
    cost += simulation->cost() + work_of_judging_a_trial;
    made_[parameters.text()] = std::move(simulation);
  }

  std::map<std::string, std::unique_ptr<Simulation>> made_;
};

Prober::Prober(Claim claim, const SearchSpace& space, const Settings& settings, SearchBudget budget)
    : claim_(std::move(claim)),
      space_(space),
      settings_(settings),
      progress_(settings.progress),
      budget_(budget) {
  settings_.progress = {};
  settings_.seed = stable_hash(fmt::format("search {}", settings.seed));
  claim_.ablate.clear();
  claim_.terms.clear();
  claim_.track.reset();
  claim_.grid.clear();
}

double Prober::work_budget() const {
  return budget_.seconds ? *budget_.seconds * work_per_second
                         : std::max(least_work_budget,
                                    static_cast<double>(budget_.evaluations) * work_per_evaluation);
}

double Prober::spent() const {
  // Once there is a suspect, only work counts: a few settings would not shrink it.
  const bool counts = !budget_.seconds && part_ == 1;
  if (is_out_of_time()) return 1;
  return std::max(counts ? counted_ / static_cast<double>(budget_.evaluations) : 0,
                  work_ / work_budget() / part_);
}

bool Prober::is_out_of_time() const {
  return budget_.heeds_clock && evaluations_ > 0 &&
         clock_.seconds() > budget_.seconds.value_or(infinity) * part_;
}

void Prober::renew(double part) {
  part_ = part;
  clock_ = {};
  work_ = counted_ = 0;
}

bool Prober::may_tilt() const {
  std::vector<Expr> parts{claim_.statement};
  for (const std::string& name : claim_.definitions_in(parts)) parts.push_back(claim_.let.at(name));
  const bool has_model = claim_.model && claim_.model->parsed;
  return has_model && !claim_.fit && std::any_of(parts.begin(), parts.end(), [](const Expr& x) {
           return contains(x, Op::probability) || contains(x, Op::always);
         });
}

double Prober::most_work_of_a_reading() const {
  return std::max(work_budget() / 40, 3e8);
}

bool Prober::often_sums() const {
  return 3 * exact_evaluations_ > evaluations_ && exact_evaluations_ < evaluations_;
}

double Prober::usual_work() const {
  return often_sums() ? 2 * work_of_summing : work_of_reading;
}

double Prober::allowed_work(const Probe& probe) const {
  return std::min(usual_work() * probe.allowance, most_work_of_a_reading());
}

/// What a candidate with no larger sizes has cost. A model takes long just to tell its own.
double Prober::foreseen_work(const Candidate& candidate) const {
  double most = 0;
  for (const auto& [keys, least_work] : known_costs_) {
    bool is_within = least_work > most;
    for (std::size_t i = 0; is_within && i < keys.size(); ++i) {
      const Dimension& dimension = space_.dimensions()[i];
      is_within = dimension.is_size() ? keys[i] <= candidate.keys[i]
                                      : dimension.is_real() || keys[i] == candidate.keys[i];
    }
    if (is_within) most = least_work;
  }
  return most;
}

Prober::Attempt Prober::test(Setup& setup, const Probe& probe, const Settings& settings) const {
  Attempt attempt;
  try {
    const Verification verification = verify({setup.claim}, settings);
    const std::vector<CellResult>& cells = verification.claims[0].cells;
    attempt.reading = reading_of(verification.claims[0]);
    const double extension = !cells.empty() && cells.back().plan.is_extension ? 16 : 1;
    attempt.reading.work = verification.exact_work +
                           setup.cost * static_cast<double>(attempt.reading.trials) * extension;
    for (const CellResult& cell : cells) {
      attempt.reading.work += work_of_estimated_assumptions(cell);
      if (cell.finding.error || cell.finding.verdict == Verdict::assumptions_unmet)
        attempt.obstacle = cell.finding.note;
    }
  } catch (const InputError& error) {
    // A built-in simulator knows which settings make no sense. A model's fault may be a mistake
    // that spoils other settings too, and passing over it would claim a search that never was.
    if (claim_.model) {
      fail(
          "{}\nThe search came upon this. Mend the model, narrow the search, or exclude such "
          "settings with assume.",
          error.what());
    }
    attempt.obstacle = error.what();
  }
  attempt.reading.probe = probe;
  attempt.reading.work +=
      setup.work + work_of_an_assumption * static_cast<double>(claim_.assumptions.size());
  return attempt;
}

Prober::Attempt Prober::pass_over(const Probe& probe, double least_work, double work_done) const {
  return {{.probe = probe,
           .was_passed_over = least_work <= most_work_of_a_reading(),
           .work = work_done + work_of_planning / 10},
          least_work};
}

Prober::Attempt Prober::attempt(const Probe& probe) const {
  if (is_out_of_time()) return pass_over(probe, 0, 0);
  const double allowed = allowed_work(probe);
  // It is only a guess, so it never rules a candidate out for good.
  const double foreseen = foreseen_work(probe.candidate);
  if (foreseen > usual_work() * probe.allowance) return pass_over(probe, foreseen, 0);
  Setup setup(claim_, space_.block(probe.candidate), true);
  const double least_work = setup.work + setup.cost * fewest_trials;
  const double affordable = std::clamp(usual_work() / setup.cost, fewest_trials, usual_trials);
  const double deeper = std::pow(static_cast<double>(trials_per_depth), probe.depth);
  const double trials =
      static_cast<double>(std::bit_floor(static_cast<std::uint64_t>(affordable))) * deeper;
  const bool is_too_slow = probe.depth == 0 ? setup.cost * fewest_trials > allowed
                                            : setup.cost * trials > 4 * most_work_of_a_reading();
  if (!setup.obstacle.empty()) return {{.probe = probe, .work = setup.work}, 0, setup.obstacle};
  if (is_too_slow) return pass_over(probe, least_work, setup.work);

  Settings settings = settings_;
  settings.alpha = alpha_of_a_reading;
  settings.schedule = Schedule::single_look(static_cast<std::uint64_t>(trials));
  settings.extends_series = false;
  settings.enumeration_limit =
      probe.depth == 0
          ? std::min(work_of_summing * probe.allowance, most_work_of_summing)
          : std::min(most_work_of_summing * deeper / trials_per_depth, most_work_of_a_reading());
  if (probe.tilts)
    settings.rare_work = std::min(4 * work_of_reading * probe.allowance, most_work_of_a_reading());
  Attempt attempt = test(setup, probe, settings);
  if (setup.is_in_doubles && attempt.reading.score > 0) {
    Setup exactly(claim_, space_.block(probe.candidate), false);
    exactly.work += attempt.reading.work;
    attempt = test(exactly, probe, settings);
  }
  attempt.least_work = least_work;
  return attempt;
}

Reading Prober::book(Attempt attempt) {
  const Reading& reading = attempt.reading;
  work_ += reading.work;
  if (!attempt.obstacle.empty()) obstacle_ = std::move(attempt.obstacle);
  // One that is beyond every limit may be so for another reason than its sizes.
  const double known = std::min(attempt.least_work, work_budget());
  if (known > std::max(work_of_reading, 1.5 * foreseen_work(reading.probe.candidate)))
    known_costs_.push_back({reading.probe.candidate.keys, known});
  if (reading.probe.depth == 0) {
    const bool was_run = reading.applies() || reading.trials > 0;
    evaluations_ += was_run ? 1 : 0;
    exact_evaluations_ += was_run && reading.exact ? 1 : 0;
    counted_ += was_run ? 1 : price_of_rejection;
    too_costly_ += !was_run && attempt.least_work > most_work_of_a_reading() ? 1 : 0;
  }
  return std::move(attempt.reading);
}

std::vector<Reading> Prober::read(const std::vector<Probe>& probes) {
  if (progress_) progress_(part_ == 1 ? "searching" : "shrinking", std::min(spent(), 1.0));
  std::vector<Attempt> attempts(probes.size());
  if (probes.size() == 1) {
    attempts[0] = attempt(probes[0]);  // its trials then have all the threads
  } else {
    parallel_for(probes.size(), [&](std::size_t i) { attempts[i] = attempt(probes[i]); });
  }
  std::vector<Reading> readings;
  readings.reserve(attempts.size());
  for (Attempt& done : attempts) readings.push_back(book(std::move(done)));
  return readings;
}

Reading Prober::screen(const Reading& reading) {
  Setup setup(claim_, space_.block(reading.probe.candidate), false);
  Settings settings = settings_;
  // The readings chose this candidate for its luck on their streams.
  settings.seed = stable_hash(fmt::format("screening {}", settings.seed));
  settings.schedule = {.first_look = std::max(Schedule().first_look, reading.trials),
                       .max_trials = std::max(screening_trials, 16 * reading.trials)};
  settings.work_limit = std::max(screening_work, 8 * reading.work);
  settings.enumeration_limit = reading.exact ? screening_work : most_work_of_summing;
  if (reading.is_rare) settings.rare_work = reading.probe.tilts ? 32 * most_work_of_a_reading() : 0;
  Attempt screened = test(setup, reading.probe, settings);
  work_ += screened.reading.work;
  return std::move(screened.reading);
}

bool Prober::allows(const Candidate& candidate) {
  if (claim_.assumptions.empty()) return true;
  work_ += claim_.model ? work_of_planning / 4 : work_of_planning;
  if (claim_.model) return !is_excluded_by_keys(claim_, space_.block(candidate));
  try {
    Settings settings = settings_;
    settings.enumeration_limit = 0;
    Study study(settings, "");
    study.add(claim_, expand(claim_, {space_.block(candidate)}, {}), {});
    const auto cells = study.results(0);
    return !cells.empty() && std::none_of(cells.begin(), cells.end(), [](const CellResult& cell) {
      return cell.finding.verdict == Verdict::assumptions_unmet;
    });
  } catch (const std::runtime_error&) {
    return false;  // out of range or of memory
  }
}

}  // namespace genbound
