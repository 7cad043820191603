#include "check/search/climb.hpp"

namespace genbound {
namespace {

constexpr int niches_per_dimension = 8;
constexpr int bisections = 9;
/// After this many readings without a gain, the climb starts anew, with twice the patience.
constexpr std::size_t first_patience = 6000;
constexpr double least_gain = 1e-3;
/// A merit from here to 0 is as good as an equality, where a climb has less patience.
constexpr double edge_of_the_plain = -1e-3;
constexpr std::size_t first_patience_at_an_equality = 1500;

/// Bounds near 1 are told apart by factors, and very small ones by their exponents.
int niche_of_bound(double bound) {
  if (!(bound > 0 && bound < infinity)) return 0;
  const double exponent = std::log(bound);
  return static_cast<int>(std::floor(std::copysign(3 * std::log1p(std::abs(exponent)), exponent)));
}

}  // namespace

std::vector<Probe> Climb::propose(std::size_t count, bool tilts) {
  std::vector<Probe> probes;
  for (int repeats = 0; probes.size() < count && repeats < 200; ++repeats) {
    Candidate candidate = new_candidate();
    if (!tried_.emplace(candidate.fingerprint(), tilts).second) continue;
    // What costs k times the usual is read once in k times, so no few settings use up the budget.
    probes.push_back({std::move(candidate), 0, tilts, 1 / draws_.uniform()});
    repeats = 0;
  }
  return probes;
}

/// Small sizes are cheap, and where counterexamples are wanted: they come first.
Candidate Climb::new_candidate() {
  const double move = draws_.uniform();
  if (leaders_.size() < Shortlist::length || move < 0.3) {
    const double progress = std::min(prober_.spent(), 1.0);
    const double reach = draws_.uniform() * std::min(2.0, 0.6 + 20 * progress);
    const Candidate fresh = space_.random(draws_, std::min(reach, 1.0));
    return draws_.uniform() < 0.6 ? fresh : to_boundary(fresh);
  }
  const Candidate& base = parent();
  const double part_of_keys = base.arrays.empty() ? 1 : 0.2;
  if (roams_) {
    return draws_.uniform() < part_of_keys ? space_.redrawn(base, draws_)
                                           : space_.nearby(base, draws_);
  }
  if (move < 0.3 + 0.1 * part_of_keys) return to_boundary(base);
  if (move < 1 - 0.15 * part_of_keys) return space_.nearby(base, draws_);
  const Candidate& from = parent();
  const Candidate& to = parent();
  return space_.shifted(base, from, to, draws_);
}

const Candidate& Climb::parent() {
  if ((draws_.uniform() < 0.7 || roams_) && !niches_.empty()) {
    const auto place = static_cast<std::ptrdiff_t>(draws_.word() % niches_.size());
    return std::next(niches_.begin(), place)->second.probe.candidate;
  }
  const double place = std::pow(draws_.uniform(), 2) * static_cast<double>(leaders_.size());
  return leaders_[static_cast<std::size_t>(place)].probe.candidate;
}

/// Bounds tend to break at the edge of their assumptions. Moves one key to that edge.
Candidate Climb::to_boundary(Candidate candidate) {
  if (candidate.keys.empty()) return candidate;
  const std::size_t i = draws_.word() % candidate.keys.size();
  const Dimension& dimension = space_.dimensions()[i];
  if (!dimension.is_real()) return candidate;
  const auto allowed = [&](double position) {
    candidate.keys[i] = dimension.at(position);
    return prober_.allows(candidate);
  };
  double inside = 0;
  double outside = 1;
  const bool low = allowed(0);
  if (low == allowed(1)) {
    candidate.keys[i] = dimension.at(draws_.word() % 2);
    return candidate;
  }
  if (!low) std::swap(inside, outside);
  for (int step = 0; step < bisections; ++step) {
    const double middle = (inside + outside) / 2;
    (allowed(middle) ? inside : outside) = middle;
  }
  candidate.keys[i] = dimension.at(inside);
  return candidate;
}

/// A climb that is stuck at an equality is followed by one that roams, and any other by a plain
/// one.
void Climb::start_anew_if_stuck(double merit) {
  // Just below 0, a small gain may be much of the way that is left.
  const double gain = record_ < 0 ? std::min(least_gain, -record_ / 10) : least_gain;
  if (merit > record_ + (roams_ ? least_gain : gain)) {
    record_ = merit;
    since_record_ = 0;
    return;
  }
  const bool at_an_equality = !roams_ && record_ > edge_of_the_plain && record_ <= 0;
  if (++since_record_ < (at_an_equality ? first_patience_at_an_equality : first_patience)
                            << restarts_)
    return;
  roams_ = at_an_equality;
  restarts_ += roams_ ? 0 : 1;
  leaders_ = {};
  niches_.clear();
  record_ = -infinity;
}

void Climb::record(Reading reading) {
  const Candidate& candidate = reading.probe.candidate;
  if (reading.score == -infinity) {
    // It may have been passed over by chance, and then deserves another.
    if (reading.was_passed_over) tried_.erase({candidate.fingerprint(), reading.probe.tilts});
    return;
  }
  start_anew_if_stuck(reading.merit);
  if (roams_ && reading.merit <= 0) reading.merit = std::min(reading.merit, edge_of_the_plain);
  // A tie goes to the newcomer, so that a climb can cross a plain.
  const auto contest = [&](std::size_t axis, int part) {
    Reading& niche = niches_[{axis, part}];
    if (reading.merit >= niche.merit || candidate == niche.probe.candidate) niche = reading;
  };
  for (std::size_t i = 0; i < candidate.keys.size(); ++i) {
    const double position = space_.dimensions()[i].position(candidate.keys[i]);
    contest(i,
            std::min(static_cast<int>(position * niches_per_dimension), niches_per_dimension - 1));
  }
  if (reading.applies()) contest(candidate.keys.size(), niche_of_bound(reading.bound));
  leaders_.offer(reading, reading.merit);
}

}  // namespace genbound
