#include "check/verdict/study.hpp"

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "sim/runner.hpp"

namespace genbound {
namespace {

constexpr std::size_t most_terms_in_all_cells = 10'000'000;
/// In units of `Simulation::cost`: about a day of one core.
constexpr double most_work_of_a_look = 1e14;

StreamKey stream_of_round(StreamKey key, std::size_t round) {
  if (round > 0) key.cell = stable_hash(fmt::format("{} inner {}", key.cell, round));
  return key;
}

}  // namespace

Scope Study::scope_for(const Claim& claim, const CellPlan& plan, const Parameters& setting) {
  const Simulator& simulator = *claim.simulator;
  const Parameters all = simulator.complete(simulator.own(setting), settings_.table);
  Scope scope{all, points_[{&simulator, all.text()}]};
  if (!scope.point) {
    scope.point = std::make_shared<Point>();
    scope.point->simulation = simulator.create(all, settings_.table);
    scope.point->key = simulator.stream(all, settings_.seed, purpose_);
    points_[{&simulator, all.text()}] = scope.point;
    // Each simulation checks its own needs, and all are kept. A search makes many small studies.
    if (points_.size() > 8) require_memory(memory_in_use(), "holding every cell's simulation");
  }
  for (const auto& [name, value] : setting) scope.values.set(name, value);
  if (plan.exact.contains(setting.text())) scope.exact = plan.exact.at(setting.text());
  for (const ParameterSpec& spec : simulator.parameters) {
    const auto* other = std::get_if<std::string>(&spec.fallback);
    if (other != nullptr && scope.exact.contains(*other))
      scope.exact.emplace(spec.name, scope.exact.at(*other));
  }
  return scope;
}

std::vector<Study::Draft> Study::make_cells(const Claim& claim, std::span<const CellPlan> plans,
                                            Constants constants, const ComparisonOptions& options) {
  std::vector<Draft> drafts(plans.size());
  const auto attempt = [&](std::size_t c, const auto& step) {
    try {
      if (!drafts[c].failure) step();
    } catch (...) {
      drafts[c].failure = std::current_exception();
    }
  };
  std::vector<std::vector<Scope>> scopes(plans.size());
  for (std::size_t c = 0; c < plans.size(); ++c) {
    for (const Parameters& setting : plans[c].settings)
      attempt(c, [&] { scopes[c].push_back(scope_for(claim, plans[c], setting)); });
  }
  parallel_for(plans.size(), [&](std::size_t c) {
    attempt(c, [&] {
      drafts[c].cell.emplace(claim, plans[c], std::move(scopes[c]), constants, options,
                             settings_.table != nullptr);
    });
  });
  return drafts;
}

std::size_t Study::add(const Claim& claim, const std::vector<CellPlan>& plans,
                       Constants constants) {
  Entry& entry = claims_.emplace_back(Entry{&claim});
  const ComparisonOptions options{
      .student = claim.quick_student_gates && settings_.preset == Preset::quick,
      .enumeration_limit = settings_.enumeration_limit,
      .rare_work = settings_.rare_work};
  // Making a cell works out its exact sums, so several are made at once.
  const std::size_t batch = 4 * static_cast<std::size_t>(thread_count());
  std::vector<Draft> drafts;
  for (std::size_t c = 0; c < plans.size(); ++c) {
    if (c % batch == 0) {
      drafts = make_cells(claim, std::span(plans).subspan(c, std::min(batch, plans.size() - c)),
                          constants, options);
    }
    try {
      Draft& draft = drafts[c % batch];
      if (draft.failure) std::rethrow_exception(draft.failure);
      entry.cells.push_back(std::move(draft.cell.value()));
      // As if the cells to come were like this one, so that the refusal is prompt.
      const std::size_t size = entry.cells.back().size();
      if (terms_ + size * (plans.size() - entry.cells.size() + 1) > most_terms_in_all_cells) {
        fail("written out, the cells have over {} terms; use fewer cells, or a shorter statement",
             most_terms_in_all_cells);
      }
      terms_ += size;
    } catch (const NotApplicable& reason) {
      if (std::count(entry.notes.begin(), entry.notes.end(), reason.what()) == 0) {
        entry.notes.emplace_back(reason.what());
      }
    } catch (const InputError& error) {
      fail("claim {}: {}", claim.id, error.what());
    }
  }
  return claims_.size() - 1;
}

std::size_t Study::tests() const {
  std::size_t total = 0;
  for (const Entry& entry : claims_) {
    for (const Cell& cell : entry.cells) total += cell.tests();
  }
  return total;
}

double Study::cost() const {
  double total = 0;
  for (const auto& [parameters, point] : points_) total += point ? point->simulation->cost() : 0;
  return total;
}

double Study::exact_work() const {
  double total = 0;
  for (const auto& [parameters, point] : points_)
    total += point ? static_cast<double>(point->exact_work) : 0;
  return total;
}

/// A preset promises each cell some work, and gives more to each if there are few.
double Study::work_limit() {
  if (settings_.work_limit) return *settings_.work_limit;
  double sampled = 1e-9;
  for (Entry& entry : claims_) {
    for (Cell& cell : entry.cells) sampled += cell.open_comparisons().empty() ? 0 : 1;
  }
  return settings_.preset == Preset::quick ? std::max(8e9, 4e10 / sampled) : 2e11;
}

/// Every cell takes its first look, whatever the work limit.
void Study::refuse_endless_cells() {
  if (settings_.work_limit == infinity) return;
  for (Entry& entry : claims_) {
    for (Cell& cell : entry.cells) {
      const double work = cell.cost() * static_cast<double>(trials_at(1));
      if (work <= most_work_of_a_look || cell.open_comparisons().empty()) continue;
      fail(
          "claim {}: {} trials at {} would take about {} of one core; choose smaller sizes, or "
          "insist with --max-trials",
          entry.claim->id, trials_at(1), cell.result().plan.settings.back().text(),
          duration_text(work / 1e9));
    }
  }
}

std::uint64_t Study::trials_at(int look) const {
  return look == 0 ? 0 : settings_.schedule.first_look << static_cast<unsigned>(look - 1);
}

int Study::last_look(const Cell& cell, double work_limit) const {
  const double affordable =
      std::min(work_limit / cell.cost(), static_cast<double>(settings_.schedule.max_trials));
  int look = 1;
  while (static_cast<double>(trials_at(look + 1)) <= affordable) ++look;
  return look;
}

std::vector<Study::Open> Study::open_comparisons(int look, double work_limit) {
  std::vector<Open> open;
  for (Entry& entry : claims_) {
    // A fitted constant that is exceeded is not yet a violation.
    const bool settled = look > 1 && settings_.preset == Preset::quick && !entry.claim->fit &&
                         std::any_of(entry.cells.begin(), entry.cells.end(),
                                     [](const Cell& cell) { return cell.is_violated(); });
    for (Cell& cell : entry.cells) {
      const int last = last_look(cell, work_limit);
      if (settled || look > last) continue;
      for (std::size_t test = 0; Comparison * comparison : cell.open_comparisons()) {
        open.push_back(
            {comparison, last, &cell,
             fmt::format("{} {} cell {} look {} test {}", purpose_.empty() ? "testing" : purpose_,
                         entry.claim->id, &cell - entry.cells.data(), look, test++)});
      }
    }
  }
  return open;
}

/// Cells that share a simulation stay together. Simulations are dealt out from the costliest down.
std::set<const Point*> Study::share_of(const Shard& shard) {
  std::vector<const Point*> sampled;
  std::set<const Point*> seen;
  for (Entry& entry : claims_) {
    for (Cell& cell : entry.cells) {
      if (!cell.open_comparisons().empty() && seen.insert(&cell.point()).second) {
        sampled.push_back(&cell.point());
      }
    }
  }
  std::stable_sort(sampled.begin(), sampled.end(), [](const Point* a, const Point* b) {
    return a->simulation->cost() > b->simulation->cost();
  });
  std::set<const Point*> share;
  for (std::size_t place = 0; place < sampled.size(); ++place) {
    if (shard.takes(place)) share.insert(sampled[place]);
  }
  return share;
}

void Study::simulate(const std::vector<Open>& open, int look, double alpha) {
  std::size_t rounds = 1;
  for (const Open& item : open) rounds = std::max(rounds, item.comparison->inner_rounds() + 1);
  for (std::size_t step = 1; step <= rounds; ++step) {
    const std::size_t round = step % rounds;
    std::vector<Statistic*> statistics;
    for (const Open& item : open) {
      for (Statistic* statistic : item.comparison->begin_round(round, alpha))
        statistics.push_back(statistic);
    }
    simulate_round(statistics, look, round);
  }
}

void Study::simulate_round(const std::vector<Statistic*>& statistics, int look, std::size_t round) {
  struct Job {
    const Point* point;
    std::uint64_t first;
    std::vector<Statistic*> statistics;
  };
  std::vector<Job> work;
  std::map<std::pair<const Point*, std::uint64_t>, std::size_t> position;
  double total_cost = 0;
  for (Statistic* statistic : statistics) {
    const Point* point = &statistic->point();
    const std::uint64_t first = statistic->has_sampled_inner_means() ? 0 : trials_at(look - 1);
    if (position.emplace(std::pair{point, first}, work.size()).second) {
      work.push_back({point, first});
      total_cost += point->simulation->cost() * static_cast<double>(trials_at(look) - first);
    }
    work[position[{point, first}]].statistics.push_back(statistic);
  }
  const std::string stage =
      fmt::format("{}look {}{} ({})", purpose_.empty() ? "" : purpose_ + ", ", look,
                  round > 0 ? ", inner means" : "", counted(work.size(), "simulation"));
  double done = 0;
  for (const Job& job : work) {
    const Simulation& simulation = *job.point->simulation;
    run_trials(
        simulation, stream_of_round(job.point->key, round), job.first, trials_at(look),
        [&](const Trials& trials) {
          std::vector<Tally> tallies;
          tallies.reserve(job.statistics.size());
          for (const Statistic* statistic : job.statistics)
            tallies.push_back(statistic->digest(trials));
          return tallies;
        },
        [&](const std::vector<Tally>& tallies) {
          for (std::size_t s = 0; s < tallies.size(); ++s) job.statistics[s]->merge(tallies[s]);
        },
        [&](std::uint64_t trials) {
          done += static_cast<double>(trials) * simulation.cost();
          if (settings_.progress) settings_.progress(stage, done / total_cost);
        });
  }
}

Journal Study::run(double alpha, const Shard& shard) {
  refuse_endless_cells();
  const double alpha_each = alpha / static_cast<double>(std::max<std::size_t>(tests(), 1));
  const double limit = work_limit();
  const auto& share = settings_.schedule.share;
  const std::set<const Point*> own = share_of(shard);
  Journal journal;
  for (int look = 1;; ++look) {
    std::vector<Open> open = open_comparisons(look, limit);
    std::erase_if(open, [&](const Open& item) { return !own.contains(&item.cell->point()); });
    if (open.empty()) return journal;
    simulate(open, look, alpha_each * share(look));
    for (const Open& item : open) {
      item.comparison->take({trials_at(look), alpha_each * share(look), trials_at(item.last_look),
                             alpha_each * share(item.last_look)});
      journal[item.name] = item.comparison->standing();
    }
  }
}

/// A cell's open tests are numbered in order. If another build had more, the numbers do not match.
void Study::refuse_other_tests(const std::vector<Open>& open, const Journal& journal) {
  std::map<std::string, std::size_t> tests_of_cell;
  for (const Open& item : open) ++tests_of_cell[item.name.substr(0, item.name.rfind(' '))];
  for (const auto& [cell, tests] : tests_of_cell) {
    if (!journal.contains(fmt::format("{} {}", cell, tests))) continue;
    fail("a shard has '{} {}'; run all shards and the merge with one build of genbound", cell,
         tests);
  }
}

/// A shard cannot see that another's cell has settled a claim, so it may have looked further than
/// a whole run does. Those looks are never asked for here.
void Study::replay(const Journal& journal) {
  const double limit = work_limit();
  for (int look = 1;; ++look) {
    const std::vector<Open> open = open_comparisons(look, limit);
    if (open.empty()) return;
    refuse_other_tests(open, journal);
    for (const Open& item : open) {
      const auto found = journal.find(item.name);
      if (found == journal.end()) {
        fail("no shard has '{}'; run all shards and the merge with one build of genbound",
             item.name);
      }
      item.comparison->restore(found->second);
    }
  }
}

std::vector<CellResult> Study::results(std::size_t claim) const {
  std::vector<CellResult> cells;
  for (const Cell& cell : claims_[claim].cells) cells.push_back(cell.result());
  return cells;
}

}  // namespace genbound
