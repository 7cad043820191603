#include "check/search.hpp"

#include <algorithm>

namespace genbound {
namespace {

constexpr std::size_t rounds = 20;
/// The rounds after which sizes are drawn from their whole ranges.
constexpr double rounds_to_full_reach = 6;
constexpr std::size_t leaders_kept = 12;
/// Leaders are read again with this many times the trials.
constexpr std::uint64_t promotion = 8;

struct Entry {
  Reading reading;
  std::uint64_t effort = 1;
};

class Search {
 public:
  Search(const SearchSpace& space, Prober& prober, Draws& draws)
      : space_(space), prober_(prober), draws_(draws) {}

  SearchOutcome run() {
    SearchOutcome outcome;
    for (std::size_t round = 1; round <= rounds && !outcome.suspect; ++round) {
      // Climbs that start afresh keep one ridge of equalities from holding the whole search.
      if (round % 5 == 1) climbers_.clear();
      explore(static_cast<double>(round));
      outcome.suspect = promote();
      for (const Entry& entry : climbers_) remember(entry.reading, outcome.leaders);
    }
    return outcome;
  }

 private:
  void explore(double round) {
    const double reach = std::min(1.0, round / rounds_to_full_reach);
    while (prober_.spent() < round / rounds && repeats_ < 1000) {
      const Candidate candidate = propose(reach);
      const bool is_new = seen_.emplace(candidate, 0).second;
      repeats_ = is_new ? 0 : repeats_ + 1;  // a small space runs out of points
      if (!is_new) continue;
      climbers_.push_back({prober_.read(candidate)});
      rank();
    }
  }

  Candidate propose(double reach) {
    const double move = draws_.uniform();
    if (climbers_.size() < leaders_kept || move < 0.4) return space_.random(draws_, reach);
    const auto pick = [&](double power) -> const Candidate& {
      const double place =
          std::pow(draws_.uniform(), power) * static_cast<double>(climbers_.size());
      return climbers_[static_cast<std::size_t>(place)].reading.candidate;
    };
    const Candidate& base = pick(2);
    if (move < 0.8) return space_.nearby(base, draws_);
    const Candidate& from = pick(1);
    const Candidate& to = pick(2);
    return space_.shifted(base, from, to, draws_.uniform());
  }

  void rank() {
    std::stable_sort(climbers_.begin(), climbers_.end(), [](const Entry& a, const Entry& b) {
      return a.reading.score > b.reading.score;
    });
    climbers_.resize(std::min(climbers_.size(), leaders_kept));
  }

  /// Luck lifts noisy readings to the top; more trials bring them back, or bear them out.
  std::optional<Candidate> promote() {
    for (std::size_t step = 0; step < leaders_kept && !climbers_.empty(); ++step) {
      const auto entry = std::find_if(climbers_.begin(), climbers_.end(), [&](const Entry& e) {
        const bool suspicious = e.reading.score > 0 && seen_[e.reading.candidate] == 0;
        return suspicious ||
               (&e == climbers_.data() && e.effort == 1 && !e.reading.exact && e.reading.applies());
      });
      if (entry == climbers_.end() || (step >= 3 && prober_.spent() > 1)) break;
      const Candidate candidate = entry->reading.candidate;
      if (entry->effort == 1 && !entry->reading.exact) {
        *entry = {prober_.read(candidate, promotion), promotion};
        rank();
        continue;
      }
      seen_[candidate] = 1;
      if (prober_.screens_as_violated(candidate)) return candidate;
    }
    return std::nullopt;
  }

  static void remember(const Reading& reading, std::vector<Reading>& leaders) {
    std::erase_if(leaders,
                  [&](const Reading& other) { return other.candidate == reading.candidate; });
    const auto worse = std::find_if(leaders.begin(), leaders.end(), [&](const Reading& other) {
      return other.score < reading.score;
    });
    leaders.insert(worse, reading);
    leaders.resize(std::min(leaders.size(), 4 * leaders_kept));
  }

  const SearchSpace& space_;
  Prober& prober_;
  Draws& draws_;
  std::vector<Entry> climbers_;
  /// Every candidate read, and 1 if it has been screened.
  std::map<Candidate, int> seen_;
  std::size_t repeats_ = 0;
};

}  // namespace

SearchOutcome search(const SearchSpace& space, Prober& prober, Draws& draws) {
  return Search(space, prober, draws).run();
}

}  // namespace genbound
