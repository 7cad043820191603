#include "check/search/search_space.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/model/choice_shapes.hpp"
#include "sim/model/choices.hpp"

namespace genbound {
namespace {

Axis ladder(const SearchRange& range) {
  const auto [lo, hi] = *range.between;
  const double ratio = std::min(4.0, std::sqrt(hi / lo));
  Axis axis{range.name};
  for (const double size : {hi / ratio / ratio, hi / ratio, hi}) {
    axis.values.push_back(number(range.whole ? std::round(size) : size));
  }
  return axis;
}

Expr usual_value(const Claim& claim, const std::string& key) {
  const ParameterSpec* spec = claim.parameter(key);
  if (spec == nullptr || claim.let.contains(key)) return claim.let.at(key);
  const auto* other = std::get_if<std::string>(&spec->fallback);
  if (other == nullptr || !spec->domain.choices.empty() || claim.is_choice(key))
    return as_expr(spec->fallback);
  return make({.op = Op::name, .text = *other});
}

/// The key that stands for the value, if the range has it.
std::optional<double> key_for(const SearchRange& range, const Value& value) {
  const auto* x = std::get_if<double>(&value);
  if (x != nullptr && std::isnan(*x)) return std::nullopt;
  if (range.between) {
    return x != nullptr && range.between->contains(*x) ? std::optional(*x) : std::nullopt;
  }
  for (std::size_t i = 0; i < range.values.size(); ++i) {
    if (to_text(Axis{range.name, {range.values[i]}}) == to_text(Axis{range.name, {as_expr(value)}}))
      return static_cast<double>(i);
  }
  return std::nullopt;
}

}  // namespace

double Dimension::at(double position) const {
  return range.at(position);
}

double Dimension::position(double value) const {
  return range.position(value);
}

std::uint64_t Candidate::fingerprint() const {
  std::vector<double> all = keys;
  for (const ChosenArray& array : arrays)
    all.insert(all.end(), array.shares.begin(), array.shares.end());
  return stable_hash({reinterpret_cast<const char*>(all.data()), all.size() * sizeof(double)});
}

SearchSpace::SearchSpace(const Claim& claim) : claim_(&claim) {
  if (claim.search.empty()) {
    fail("claim {} has no ranges to search; add them, as in: search = {{ n = [2, 256] }}",
         claim.id);
  }
  const bool series = claim.fit || claim.has_slope();
  for (const Block& block : claim.grid) {
    for (const Axis& axis : block.axes) {
      if (find_named(fixed_.axes, axis.name) != nullptr) continue;
      const bool first = &block == &claim.grid.front();
      fixed_.set(first && series && axis.name == claim.along
                     ? axis
                     : Axis{axis.name, {first ? axis.values[0] : usual_value(claim, axis.name)}});
    }
  }
  for (const SearchRange& range : claim.search) {
    if (series && range.name == claim.along) {
      if (range.between && range.between->lo <= 0)
        fail("claim {}: {} must stay positive", claim.id, range.name);
      fixed_.set(range.between ? ladder(range) : Axis{range.name, range.values});
      continue;
    }
    fixed_.set({range.name, {range.values[0]}});
    if (range.is_free) choices_.push_back(*find_named(claim.model->parsed->choices, range.name));
    if (range.values.size() == 1 || (range.between && range.between->width() == 0)) continue;
    const Expr usual = usual_value(claim, range.name);
    dimensions_.push_back({range, usual->op == Op::number ? usual->value : undefined});
  }
}

Block SearchSpace::block(const Candidate& candidate) const {
  Block block = fixed_;
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    const SearchRange& range = dimensions_[i].range;
    const double key = candidate.keys[i];
    block.set(
        {range.name, {range.between ? number(key) : range.values[static_cast<std::size_t>(key)]}});
  }
  for (std::size_t i = 0; i < candidate.arrays.size(); ++i)
    block.set({choices_[i].name, {as_expr(model::pattern_of_shares(candidate.arrays[i].shares))}});
  return block;
}

std::vector<Candidate> SearchSpace::grid_points() const {
  constexpr std::size_t most_points = 32;
  std::vector<Candidate> points;
  if (claim_->grid.empty() || !choices_.empty() || claim_->fit || claim_->has_slope())
    return points;
  for (const CellPlan& cell : expand(*claim_, claim_->grid, {})) {
    Candidate point;
    for (const Dimension& dimension : dimensions_) {
      const Value usual = dimension.usual;
      const Value* value = cell.settings[0].find(dimension.range.name);
      if (const auto key = key_for(dimension.range, value != nullptr ? *value : usual))
        point.keys.push_back(*key);
    }
    if (point.keys.size() == dimensions_.size() && points.size() < most_points)
      points.push_back(std::move(point));
  }
  return points;
}

Parameters SearchSpace::parameters_of(const Block& block) const {
  const Simulator& simulator = *claim_->simulator;
  return simulator.complete(simulator.own(expand(*claim_, {block}, {}).back().settings.back()));
}

Block SearchSpace::listed_block(const Candidate& candidate) const {
  Block listed = block(candidate);
  // No one list fits every size of a series.
  if (choices_.empty() || claim_->fit || claim_->has_slope()) return listed;
  const Parameters parameters = parameters_of(listed);
  const auto simulation = claim_->simulator->create(parameters, nullptr);
  for (const auto& [name, kind] : choices_) {
    const Value* spelled = simulation->spelled_out().find(name);
    if (spelled == nullptr) continue;
    std::string list = to_text(*spelled);
    if (kind == model::Choice::Kind::simplex) {
      // Whole weights say exactly what rounded chances cannot.
      const std::array count{static_cast<std::int32_t>(split(list, ',').size())};
      std::vector<std::string> weights;
      for (const double weight :
           model::chosen_numbers(kind, parameters.choice(name), count, {}, {}))
        weights.push_back(exact_text(weight));
      list = '[' + join(weights, ",") + ']';
    }
    listed.set({name, {as_expr(list)}});
  }
  return listed;
}

const SearchSpace::Shapes& SearchSpace::shapes_at(const Candidate& candidate) {
  std::vector<double> sizes;
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    if (!dimensions_[i].is_real()) sizes.push_back(candidate.keys[i]);
  }
  Shapes& shapes = shapes_[sizes];
  if (shapes.size() >= choices_.size()) return shapes;
  try {
    const Parameters parameters = parameters_of(block({candidate.keys}));
    for (auto& shape : model::shapes_of_choices(*claim_->model->parsed, parameters))
      shapes.insert(std::move(shape));
  } catch (const InputError&) {
    shapes.clear();  // the reading will say what is wrong with this setting
  }
  return shapes;
}

Candidate SearchSpace::refitted(Candidate candidate, Draws& draws) {
  if (choices_.empty()) return candidate;
  const Shapes& shapes = shapes_at(candidate);
  // Arrays of one length lose or gain the same rows.
  const Draws common({draws.word(), 0}, 0);
  for (std::size_t i = 0; i < choices_.size(); ++i) {
    const auto shape = shapes.find(choices_[i].name);
    Draws own = common;
    if (shape != shapes.end())
      candidate.arrays[i] = resized(candidate.arrays[i], shape->second, own);
  }
  return candidate;
}

Candidate SearchSpace::random(Draws& draws, double reach) {
  const double chance_of_an_end = draws.uniform() < 0.15 ? 0.7 : 0.1;
  Candidate candidate;
  for (const Dimension& dimension : dimensions_) {
    const double u = draws.uniform();
    const double position = draws.uniform() < chance_of_an_end ? std::round(u) : u;
    candidate.keys.push_back(dimension.at(dimension.is_size() ? reach * position : position));
  }
  for (const model::Choice& choice : choices_) candidate.arrays.push_back({choice.kind});
  candidate = refitted(std::move(candidate), draws);
  choose_afresh(candidate.arrays, draws);
  return candidate;
}

void SearchSpace::move_keys(Candidate& candidate, Draws& draws) const {
  // Now and then very fine, for a violation on the edge of a step.
  const double stride = 0.3 * std::pow(draws.uniform() < 0.25 ? 3e-4 : 0.03, draws.uniform());
  const std::size_t certain = draws.word() % std::max<std::size_t>(1, dimensions_.size());
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    if (i != certain && draws.uniform() > 0.4) continue;
    const Dimension& dimension = dimensions_[i];
    const double step = draws.normal();
    double& key = candidate.keys[i];
    const double before = key;
    key = dimension.at(dimension.range.between ? dimension.position(before) + stride * step
                                               : draws.uniform());
    if (i == certain && dimension.is_size() && key == before) {
      key = std::clamp(before + (step > 0 ? 1 : -1), dimension.range.between->lo,
                       dimension.range.between->hi);
    }
  }
}

Candidate SearchSpace::nearby(Candidate candidate, Draws& draws) {
  if (choices_.empty() || (!dimensions_.empty() && draws.uniform() < 0.2)) {
    move_keys(candidate, draws);
    return refitted(std::move(candidate), draws);
  }
  do {
    disturb(candidate.arrays, draws);
  } while (draws.uniform() < 0.3);
  return candidate;
}

Candidate SearchSpace::redrawn(Candidate candidate, Draws& draws) {
  const std::size_t certain = draws.word() % std::max<std::size_t>(1, dimensions_.size());
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    if (i == certain || draws.uniform() < 0.2)
      candidate.keys[i] = dimensions_[i].at(draws.uniform());
  }
  return refitted(std::move(candidate), draws);
}

Candidate SearchSpace::shifted(Candidate base, const Candidate& from, const Candidate& to,
                               Draws& draws) {
  const double part = draws.uniform();
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    const Dimension& d = dimensions_[i];
    if (!d.range.between) continue;
    const double way = d.position(to.keys[i]) - d.position(from.keys[i]);
    base.keys[i] = d.at(d.position(base.keys[i]) + part * way);
  }
  return refitted(std::move(base), draws);
}

double SearchSpace::size(const Candidate& candidate) const {
  double total = 0;
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    if (dimensions_[i].is_size()) total += std::log(std::max(std::abs(candidate.keys[i]), 0.5));
  }
  return total;
}

}  // namespace genbound
