#include "check/search/search.hpp"

#include "check/search/climb.hpp"

namespace genbound {
namespace {

/// Fixed, so that the number of threads changes nothing.
constexpr std::size_t first_readings_at_once = 32;
constexpr std::size_t deep_readings_at_once = 4;
/// What each depth, and the screening, may spend for each unit spent on first readings.
constexpr double share_of_a_depth = 0.15;
constexpr double share_of_screening = 0.25;
/// Trials settle an unseen event once its allowed chance would give this many.
constexpr double expected_to_settle = 4;

/// Why a reading may deserve more trials. The reasons take turns, since each can mislead: noise at
/// an equality is often significant, and one lucky failure scores high.
enum Reason : std::uint8_t { scores_high, is_significant, comes_into_sight, comes_close, reasons };

/// What a reading's tightness rests on: an exact or a deep look, a first one, or an undecided
/// assumption.
enum Footing : std::uint8_t { on_a_deep_look, on_a_first_look, on_an_open_assumption, footings };

/// The readings that wait for one depth.
struct Queue {
  std::array<Shortlist, reasons> waiting;
  std::size_t turn = 0;
  double work = 0;
};

class Search {
 public:
  Search(SearchSpace& space, Prober& prober, Draws& draws)
      : space_(space), prober_(prober), draws_(draws), climb_(space, prober, draws) {}

  SearchOutcome run() {
    while (!outcome_.suspect && prober_.spent() < 1) {
      const bool found_new = read_new();
      // Once the space has run out, its share goes to the rest.
      const double base = found_new ? first_work_[0] + first_work_[1] : prober_.work_budget();
      const double for_a_depth = share_of_a_depth * base / (prober_.often_sums() ? 3 : 1);
      bool busy = screen_suspects(share_of_screening * base);
      for (std::size_t depth = 1; depth < depths && !outcome_.suspect; ++depth) {
        busy = read_deeper(depth, for_a_depth) || busy;
        busy = screen_suspects(share_of_screening * base) || busy;
      }
      if (!found_new && !busy) break;
    }
    if (!outcome_.suspect) read_grid();
    for (int last = 0; last < 3 && !outcome_.suspect && !suspects_.empty(); ++last) screen_best();
    list_tightest();
    return std::move(outcome_);
  }

 private:
  /// Tilted readings are far slower than plain ones, so the two share the work, not the count.
  bool read_new() {
    const bool wants_tilt = prober_.may_tilt() && has_draws_ && first_work_[1] < first_work_[0];
    for (const bool tilts : {wants_tilt, !wants_tilt && prober_.may_tilt() && has_draws_}) {
      const double before = prober_.work();
      const std::vector<Probe> probes = climb_.propose(first_readings_at_once, tilts);
      for (const Reading& reading : prober_.read(probes)) record(reading);
      first_work_[tilts ? 1 : 0] += prober_.work() - before;
      if (!probes.empty()) return true;
    }
    return false;
  }

  /// A narrow failure that the claim's author knows of must not be missed.
  void read_grid() {
    std::vector<Probe> probes;
    for (Candidate& point : space_.grid_points()) probes.push_back({std::move(point)});
    for (const Reading& reading : prober_.read(probes)) record(reading);
  }

  void record(const Reading& reading) {
    climb_.record(reading);
    outcome_.ran_any = outcome_.ran_any || reading.score > -infinity;
    if (reading.score == -infinity) return;
    has_draws_ = has_draws_ || !reading.exact;
    for (Shortlist& list : tightest_) list.remove(reading.probe.candidate);
    if (!reading.applies()) return;
    const bool is_deep = reading.exact || reading.probe.depth > 0;
    const Footing sure = is_deep ? on_a_deep_look : on_a_first_look;
    tightest_[reading.is_in_doubt ? on_an_open_assumption : sure].offer(reading,
                                                                        reading.standing());

    const bool is_firm = is_deep || reading.significance >= 1;
    if (reading.score > 0 && is_firm &&
        !screened_.contains({reading.probe.candidate.fingerprint(), reading.probe.depth}))
      suspects_.offer(reading, reading.significance);
    if (reading.is_open) enqueue(reading);
  }

  void enqueue(const Reading& reading) {
    const std::size_t next = reading.probe.depth + 1;
    if (next == depths) return;
    if (!reading.is_unseen) {
      queues_[next].waiting[scores_high].offer(reading, reading.merit);
      if (reading.significance > 0)
        queues_[next].waiting[is_significant].offer(reading, reading.significance);
      return;
    }
    double expected = reading.bound * static_cast<double>(reading.trials);
    for (std::size_t depth = next; depth < depths; ++depth) {
      expected *= trials_per_depth;
      if (expected >= expected_to_settle)
        return queues_[depth].waiting[comes_into_sight].offer(reading, draws_.uniform());
    }
    queues_[next].waiting[comes_close].offer(reading, reading.score);
  }

  /// Returns whether the depth had a reading to make, and could afford it.
  bool read_deeper(std::size_t depth, double share) {
    constexpr double small_work = 2e7;
    Queue& queue = queues_[depth];
    std::vector<Probe> probes;
    double foreseen = 0;
    for (std::size_t idle = 0; idle < reasons && probes.size() < deep_readings_at_once;) {
      Shortlist& list = queue.waiting[queue.turn % reasons];
      if (list.empty()) {
        ++idle;
        ++queue.turn;
        continue;
      }
      const auto deeper = static_cast<double>(depth - list[0].probe.depth);
      // A first reading's work is mostly not its trials.
      const double work = list[0].work * std::pow(static_cast<double>(trials_per_depth), deeper) /
                          (list[0].probe.depth == 0 ? 4 : 1);
      if (work > prober_.work_budget() / 4) {
        list.take_best();
        continue;
      }
      foreseen += work;
      if (queue.work + foreseen > share || (!probes.empty() && foreseen > small_work)) break;
      const Reading best = list.take_best();
      for (Shortlist& other : queue.waiting) other.remove(best.probe.candidate);
      probes.push_back({best.probe.candidate, depth, best.probe.tilts});
      // Noise may hide a slope from the first readings, so the climb goes on down here.
      if (best.probe.depth > 0 && best.score > 0 && draws_.uniform() < 0.3)
        probes.back().candidate = neighbour_of(best, queue);
      ++queue.turn;
    }
    if (probes.empty()) return false;
    for (const Reading& reading : prober_.read(probes)) {
      queue.work += reading.work;
      record(reading);
    }
    return true;
  }

  /// The reading itself goes back to wait.
  Candidate neighbour_of(const Reading& reading, Queue& queue) {
    queue.waiting[scores_high].offer(reading, reading.merit);
    return space_.nearby(reading.probe.candidate, draws_);
  }

  bool screen_suspects(double share) {
    // A test that goes on to its end is slow, but a clear violation ends it at once.
    constexpr double clear = 2;
    bool any = false;
    while (!outcome_.suspect && !suspects_.empty() && prober_.spent() < 1) {
      const bool is_clear = suspects_[0].significance >= clear;
      if (screening_work_ > (is_clear ? share_of_screening * prober_.work_budget() : share)) break;
      screen_best();
      any = true;
    }
    return any;
  }

  void screen_best() {
    const Reading best = suspects_.take_best();
    screened_.emplace(best.probe.candidate.fingerprint(), best.probe.depth);
    Reading screened = prober_.screen(best);
    screening_work_ += screened.work;
    if (screened.violated) {
      outcome_.suspect = std::move(screened);
      return;
    }
    // What a test could not bear out must not lead the climb.
    screened.score = std::min(screened.score, 0.0);
    screened.merit = std::min(screened.merit, 0.0);
    screened.probe.depth = std::max<std::size_t>(screened.probe.depth, 1);
    screened.is_open = false;
    record(screened);
  }

  /// First readings reach the top by luck, so the firmer ones get most of the places. The last is
  /// for an assumption that a longer test may decide.
  void list_tightest() {
    constexpr std::array<std::size_t, footings> filled_up_to{3, 4, Shortlist::length};
    std::vector<Reading>& listed = outcome_.tightest;
    for (std::size_t footing = 0; footing < footings; ++footing) {
      while (listed.size() < filled_up_to[footing] && !tightest_[footing].empty())
        listed.push_back(tightest_[footing].take_best());
    }
  }

  SearchSpace& space_;
  Prober& prober_;
  Draws& draws_;
  Climb climb_;
  SearchOutcome outcome_;
  bool has_draws_ = false;
  /// On plain first readings, and on tilted ones.
  std::array<double, 2> first_work_{};
  std::array<Queue, depths> queues_;
  Shortlist suspects_;
  std::set<std::pair<std::uint64_t, std::size_t>> screened_;
  double screening_work_ = 0;
  std::array<Shortlist, footings> tightest_;
};

}  // namespace

SearchOutcome search(SearchSpace& space, Prober& prober, Draws& draws) {
  return Search(space, prober, draws).run();
}

}  // namespace genbound
