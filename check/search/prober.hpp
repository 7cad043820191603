#pragma once

#include "check/search/search_space.hpp"
#include "check/verdict/results.hpp"
#include "check/verdict/settings.hpp"

namespace genbound {

/// A quick, noisy reading of one candidate.
struct Reading {
  Candidate candidate;
  /// From −1 to 1 where the assumptions seem met, and positive where the statement seems to fail.
  /// Lower where they are not met, the more so the further off; −∞ if it cannot be run.
  double score = -infinity;
  std::uint64_t trials = 0;
  bool exact = false;

  bool applies() const { return score >= -1; }
};

/// Tries candidates on the search's own random streams, and keeps count of the budget. Nothing that
/// it sees is evidence: among many noisy readings, some look like violations by luck.
class Prober {
 public:
  Prober(Claim claim, const SearchSpace& space, const Settings& settings, SearchBudget budget);

  /// Reads the candidate with `effort` times the usual trials.
  Reading read(const Candidate& candidate, std::uint64_t effort = 1);
  /// Whether it meets the assumptions that its parameters decide.
  bool allows(const Candidate& candidate);
  /// Whether a short sequential test finds the claim violated there.
  bool screens_as_violated(const Candidate& candidate);
  /// The score that the last such test saw, but no more than 0.
  double last_screening_score() const { return screening_score_; }

  /// The part of the budget that is used up.
  double spent() const;
  /// Starts a new budget of this part of the original one.
  void renew(double part);

  std::size_t evaluations() const { return evaluations_; }
  std::size_t too_costly() const { return too_costly_; }
  /// Why the last candidate that could not be tested was not.
  const std::string& last_obstacle() const { return obstacle_; }

 private:
  std::optional<ClaimResult> run(const Candidate& candidate, const Schedule& schedule, double work);
  double cost_of(const Candidate& candidate);
  double work_budget() const;

  Claim claim_;
  const SearchSpace& space_;
  Settings settings_;
  ProgressSink progress_;
  SearchBudget budget_;
  double part_ = 1;
  Stopwatch clock_;
  double work_ = 0;
  double counted_ = 0;
  double screening_score_ = 0;
  std::size_t evaluations_ = 0;
  std::size_t too_costly_ = 0;
  std::string obstacle_;
  std::map<Candidate, bool> screened_;
};

}  // namespace genbound
