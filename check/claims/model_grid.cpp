#include "check/claims/model_grid.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/binding.hpp"
#include "check/claims/grid.hpp"
#include "check/language/evaluate.hpp"
#include "check/language/statement.hpp"
#include "sim/model/choices.hpp"

namespace genbound {
namespace {

/// Stands in for a model, where only the parameters are wanted.
class NoTrials : public Simulation {
 public:
  double cost() const override { return 0; }
  void run(StreamKey /*key*/, Trials& /*out*/) const override {}
};

Parameters first_setting_of(const Claim& claim, Block block) {
  for (Axis& axis : block.axes) axis.values.resize(1);
  block.use = Block::Use::always;
  // A slope or a fit would want a whole series.
  const Claim plain{.id = claim.id,
                    .simulator = claim.simulator,
                    .statement = number(0),
                    .let = claim.let,
                    .model = claim.model};
  return expand(plain, {block}, {}).at(0).settings.at(0);
}

Axis axis_within(const Claim& claim, const SearchRange& range, double position) {
  if (range.name != claim.along || !(claim.fit || claim.has_slope()))
    return {range.name, {range.value_at(position)}};
  if (!range.between) return {range.name, range.values};
  return {range.name, {range.value_at(0), range.value_at(0.5), range.value_at(1)}};
}

/// The middle of the ranges, their low ends, their high ends, and then points between. They are the
/// same for every seed. Those that meet the assumptions come first.
std::vector<Block> spread_over_search(const Claim& claim, std::size_t count) {
  constexpr std::size_t most_tries = 200;
  constexpr std::array first_positions{0.5, 0.0, 1.0};
  Draws draws({0, stable_hash("spread")}, 0);
  std::vector<Block> met;
  std::vector<Block> excluded;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < most_tries && met.size() < count; ++i) {
    Block block;
    std::string text;
    for (const SearchRange& range : claim.search) {
      const double position = i < first_positions.size() ? first_positions[i] : draws.uniform();
      text += to_text(block.axes.emplace_back(axis_within(claim, range, position))) + ' ';
    }
    if (seen.insert(text).second)
      (is_excluded_by_keys(claim, block) ? excluded : met).push_back(block);
  }
  return met.empty() ? std::vector{excluded.at(0)} : met;
}

void add_omitted_keys(const Claim& claim, Block& block) {
  std::vector<std::string> names = names_of(claim.simulator->parameters);
  for (const ParameterSpec& spec : claim.model->unread) names.push_back(spec.name);
  for (const std::string& name : names) {
    if (claim.is_choice(name) || find_named(block.axes, name) != nullptr) continue;
    if (claim.let.contains(name)) {
      // One that only the statement uses may differ from trial to trial, and stays a definition.
      if (find_named(claim.simulator->parameters, name) != nullptr)
        block.axes.push_back({name, {claim.let.at(name)}});
    } else if (const SearchRange* range = find_named(claim.search, name)) {
      block.axes.push_back(range->between ? axis_within(claim, *range, 0.5)
                                          : Axis{name, range->values});
    } else {
      fail_at(block.axes.empty() ? claim.statement->place : block.axes[0].values[0]->place,
              fmt::format("a cell gives '{}' no value; set it there, or in let or search", name));
    }
  }
}

std::vector<Block> with_patterns(const std::vector<Block>& grid,
                                 const std::vector<model::Choice>& choices) {
  std::vector<Block> all;
  for (const Block& block : grid) {
    std::vector<Block> copies{block};
    for (std::size_t place = 0; place < choices.size(); ++place) {
      if (find_named(block.axes, choices[place].name) != nullptr) continue;
      const auto patterns = model::patterns_to_try(choices[place].kind, place);
      copies.resize(patterns.size(), Block(copies[0]));
      for (std::size_t i = 0; i < patterns.size(); ++i)
        copies[i].set({choices[place].name, {as_expr(patterns[i])}});
    }
    all.insert(all.end(), copies.begin(), copies.end());
  }
  return all;
}

void leave_to_search(Claim& claim, const std::vector<model::Choice>& choices) {
  for (const model::Choice& choice : choices) {
    if (find_named(claim.search, choice.name) != nullptr) continue;
    const Expr plainest = as_expr(model::patterns_to_try(choice.kind, 0)[0]);
    claim.search.push_back({.name = choice.name, .values = {plainest}, .is_free = true});
  }
}

}  // namespace

bool is_excluded_by_keys(const Claim& claim, const Block& block) {
  const auto point = std::make_shared<Point>();
  point->simulation = std::make_unique<NoTrials>();
  return std::any_of(claim.assumptions.begin(), claim.assumptions.end(), [&](const Assumption& a) {
    try {
      if (!a.condition) return false;
      const Expr met =
          fold(bind_names(a.condition, claim, {{first_setting_of(claim, block), point}}, 0));
      return met->op == Op::number && met->value == 0;
    } catch (const InputError&) {
      return false;  // It needs the model, or has a mistake that its cell will show.
    }
  });
}

std::function<bool(const Parameters&)> exclusion_by_keys(Claim claim) {
  for (const Assumption& whole : std::exchange(claim.assumptions, {})) {
    for (const Expr& part : conjuncts_of(whole.condition)) claim.assumptions.push_back({part});
  }
  return [claim = std::make_shared<Claim>(std::move(claim))](const Parameters& setting) {
    Block block;
    for (const auto& [name, value] : setting) block.axes.push_back({name, {as_expr(value)}});
    return is_excluded_by_keys(*claim, block);
  };
}

void complete_grid(Claim& claim, const std::vector<model::Choice>& choices) {
  const bool has_cells = std::any_of(claim.grid.begin(), claim.grid.end(), [](const Block& block) {
    return block.use == Block::Use::always;
  });
  if (!has_cells) {
    const std::vector<Block> spread = spread_over_search(claim, choices.empty() ? 12 : 4);
    claim.grid.insert(claim.grid.begin(), spread.begin(), spread.end());
  }
  const auto complete = [&](std::vector<Block>& grid) {
    for (Block& block : grid) add_omitted_keys(claim, block);
    grid = with_patterns(grid, choices);
    limit_cells(claim, grid);
  };
  complete(claim.grid);
  if (claim.fit) complete(claim.fit->grid);
  leave_to_search(claim, choices);
}

Parameters first_setting(const Claim& claim, const std::vector<Axis>& overrides) {
  Block block = claim.grid.at(0);
  for (const Axis& axis : overrides) block.set(axis);
  return first_setting_of(claim, std::move(block));
}

}  // namespace genbound
