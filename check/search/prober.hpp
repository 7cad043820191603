#pragma once

#include "check/search/reading.hpp"
#include "check/verdict/settings.hpp"

namespace genbound {

/// Tries candidates on the search's own random streams, and keeps count of the budget. Nothing that
/// it sees is evidence: among many noisy readings, some look like violations by luck.
class Prober {
 public:
  Prober(Claim claim, const SearchSpace& space, const Settings& settings, SearchBudget budget);

  /// Reads them side by side. One that would take more than it is allowed is not run.
  std::vector<Reading> read(const std::vector<Probe>& probes);
  /// A short sequential test of what the reading saw.
  Reading screen(const Reading& reading);
  /// Whether it meets the assumptions that its parameters decide.
  bool allows(const Candidate& candidate);
  /// Whether there may be anything to gain by tilting.
  bool may_tilt() const;
  /// Whether much of the space is summed exactly. Trials cost more and say less, so few are spent.
  bool often_sums() const;

  /// In the units of `Simulation::cost`.
  double work() const { return work_; }
  double work_budget() const;
  /// The part of the budget that is used up.
  double spent() const;
  /// Starts a new budget of this part of the original one.
  void renew(double part);

  std::size_t evaluations() const { return evaluations_; }
  std::size_t too_costly() const { return too_costly_; }
  /// Why the last candidate that could not be tested was not.
  const std::string& last_obstacle() const { return obstacle_; }

 private:
  class Setup;
  /// A reading, and what the books need to know of it.
  struct Attempt {
    Reading reading;
    /// Of the cheapest reading that the candidate can have.
    double least_work = 0;
    std::string obstacle;
  };
  struct KnownCost {
    std::vector<double> keys;
    double least_work;
  };

  Attempt attempt(const Probe& probe) const;
  Attempt pass_over(const Probe& probe, double least_work, double work_done) const;
  Attempt test(Setup& setup, const Probe& probe, const Settings& settings) const;
  Reading book(Attempt attempt);
  double most_work_of_a_reading() const;
  double usual_work() const;
  bool is_out_of_time() const;
  double allowed_work(const Probe& probe) const;
  double foreseen_work(const Candidate& candidate) const;

  Claim claim_;
  const SearchSpace& space_;
  Settings settings_;
  ProgressSink progress_;
  SearchBudget budget_;
  Stopwatch clock_;
  double part_ = 1;
  double work_ = 0;
  double counted_ = 0;
  std::size_t evaluations_ = 0;
  std::size_t exact_evaluations_ = 0;
  std::size_t too_costly_ = 0;
  std::string obstacle_;
  std::vector<KnownCost> known_costs_;
};

}  // namespace genbound
