#pragma once

#include <set>

#include "base/shard.hpp"
#include "check/verdict/cell.hpp"
#include "check/verdict/settings.hpp"

namespace genbound {

/// A set of cells that are tested together, under one error budget. Cells at the same parameters
/// share their trials.
class Study {
 public:
  /// Studies of different `purpose` draw independent trials.
  Study(const Settings& settings, std::string purpose)
      : settings_(settings), purpose_(std::move(purpose)) {}

  /// Adds a claim's cells, and returns a number for `results`. The claim must outlive the study.
  std::size_t add(const Claim& claim, const std::vector<CellPlan>& plans, Constants constants);

  /// M: the tests among which the error budget is divided.
  std::size_t tests() const;
  /// The cost of one trial of every cell.
  double cost() const;
  /// What its exact sums and tilted trials took, in the same units.
  double exact_work() const;
  /// Tests the shard's cells, by default all, and returns what each look found.
  Journal run(double alpha, const Shard& shard = {});
  /// Ends as `run` would, but takes each look from the journal.
  void replay(const Journal& journal);

  std::vector<CellResult> results(std::size_t claim) const;
  /// Why some of that claim's cells were left out.
  const std::vector<std::string>& notes(std::size_t claim) const { return claims_[claim].notes; }

 private:
  struct Entry {
    const Claim* claim;
    std::vector<Cell> cells;
    std::vector<std::string> notes;
  };
  struct Open {
    Comparison* comparison;
    int last_look;
    const Cell* cell;
    /// Of this look, in a journal.
    std::string name;
  };

  /// A cell, or why there is none.
  struct Draft {
    std::optional<Cell> cell;
    std::exception_ptr failure;
  };

  std::vector<Draft> make_cells(const Claim& claim, std::span<const CellPlan> plans,
                                Constants constants, const ComparisonOptions& options);
  Scope scope_for(const Claim& claim, const CellPlan& plan, const Parameters& setting);
  double work_limit();
  void refuse_endless_cells();
  int last_look(const Cell& cell, double work_limit) const;
  std::uint64_t trials_at(int look) const;
  std::vector<Open> open_comparisons(int look, double work_limit);
  std::set<const Point*> share_of(const Shard& shard);
  static void refuse_other_tests(const std::vector<Open>& open, const Journal& journal);
  void simulate(const std::vector<Open>& open, int look, double alpha);
  void simulate_round(const std::vector<Statistic*>& statistics, int look, std::size_t round);

  const Settings& settings_;
  std::string purpose_;
  std::map<std::pair<const Simulator*, std::string>, std::shared_ptr<Point>> points_;
  std::vector<Entry> claims_;
  std::size_t terms_ = 0;
};

}  // namespace genbound
