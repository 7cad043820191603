#include "check/claims/grid.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/binding.hpp"
#include "check/language/evaluate.hpp"
#include "check/language/parser.hpp"

namespace genbound {
namespace {

/// Works out one cell's values, whose expressions may use each other, `let` names and defaults.
class CellSolver {
 public:
  CellSolver(const Claim& claim, const Parameters& defaults, Definitions chosen)
      : claim_(claim), defaults_(defaults), chosen_(std::move(chosen)) {}

  Value value_of_key(const std::string& key, const Expr& expr) {
    if (const Value* known = solved_.find(key)) return *known;
    depth_ += expr->depth;
    if (!pending_.insert(key).second || depth_ > 2 * deepest_expression) {
      fail_at(
          expr->place,
          fmt::format("'{}' is defined in terms of itself, or too deeply: the limit is {} levels",
                      key, 2 * deepest_expression));
    }
    Value value = expr->text;
    const ParameterSpec* spec = claim_.parameter(key);
    if (expr->op != Op::text) {
      const bool round = spec != nullptr && spec->domain.whole && expr->op != Op::number;
      exact_[key] = fold(round ? make(Op::round, {resolved(expr)}) : resolved(expr));
      value = exact_[key]->value;
    }
    const auto* size = std::get_if<double>(&value);
    if (key == claim_.along && (size == nullptr || std::isnan(*size)) &&
        (claim_.fit || claim_.has_slope())) {
      fail_at(expr->place, fmt::format("'{}' is the claim's size, so it must be a number", key));
    }
    try {
      if (spec != nullptr) spec->check(value);
    } catch (const InputError& error) {
      fail_at(expr->place, error.what());
    }
    pending_.erase(key);
    depth_ -= expr->depth;
    solved_.set(key, value);
    return value;
  }

  const Definitions& exact() const { return exact_; }

 private:
  Expr resolved(const Expr& expr) {
    if (expr->op == Op::number) return expr;
    if (expr->args.empty() || info(expr->op).syntax == Syntax::bracket) return look_up(*expr);
    return map_args(expr, [this](const Expr& arg) { return resolved(arg); });
  }

  Expr look_up(const Node& node) {
    if (node.op != Op::name)
      fail_at(node.place, "a grid value can use only numbers and other keys");
    const std::string& name = node.text;
    Value value;
    if (chosen_.contains(name) || claim_.let.contains(name)) {
      value = value_of_key(name, chosen_.contains(name) ? chosen_.at(name) : claim_.let.at(name));
    } else if (const Value* fallback = defaults_.find(name)) {
      value = *fallback;
    } else if (claim_.parameter(name) != nullptr) {
      fail<NotApplicable>("its grid uses {}, which describes the synthetic data, not a table",
                          name);
    } else if (Expr constant = universal_constant(name)) {
      return constant;
    } else {
      fail_at(node.place, fmt::format("a grid value cannot use '{}'; {}", shorten(name, 60),
                                      suggestion(name, names_of(defaults_))));
    }
    if (!std::holds_alternative<double>(value))
      fail_at(node.place, "'" + name + "' is not a number");
    return exact_.contains(name) ? exact_.at(name) : as_expr(value);
  }

  const Claim& claim_;
  const Parameters& defaults_;
  Definitions chosen_;
  Parameters solved_;
  Definitions exact_;
  std::set<std::string> pending_;
  std::size_t depth_ = 0;
};

std::vector<Block> select_blocks(const Claim& claim, std::vector<Block> blocks,
                                 const GridChoice& choice) {
  const auto for_table = [](const Block& block) { return block.use == Block::Use::table; };
  const bool by_table =
      choice.table != nullptr && std::any_of(blocks.begin(), blocks.end(), for_table);
  std::erase_if(blocks, [&](const Block& block) {
    return for_table(block) != by_table ||
           (block.use == Block::Use::full_preset && choice.preset == Preset::quick);
  });
  if (blocks.empty()) blocks.emplace_back();
  for (Block& block : blocks) {
    std::erase_if(block.axes, [&](const Axis& axis) {
      const ParameterSpec* spec = claim.parameter(axis.name);
      return choice.table != nullptr && spec != nullptr && spec->from_table;
    });
    for (const Axis& axis : choice.overrides) block.set(axis);
  }
  return blocks;
}

/// The claim's `along`, unless the block sweeps only other numeric axes: then the longest of them.
std::string swept_axis(const Claim& claim, const Block& block) {
  const Axis* swept = find_named(block.axes, claim.along);
  if (swept != nullptr && (swept->values.size() > 1 || claim.fit || claim.has_slope()))
    return swept->name;
  for (const Axis& axis : block.axes) {
    if (axis.values.size() < 2 || axis.values[0]->op == Op::text) continue;
    if (swept == nullptr || axis.values.size() > swept->values.size()) swept = &axis;
  }
  return swept != nullptr ? swept->name : "";
}

/// Steps through the combinations, the last axis fastest; false after the last one.
bool advance(std::vector<std::size_t>& position, const Block& block) {
  for (std::size_t a = position.size(); a-- > 0;) {
    if (++position[a] < block.axes[a].values.size()) return true;
    position[a] = 0;
  }
  return false;
}

void add_cells(const Claim& claim, const Block& block, const Parameters& defaults,
               std::vector<CellPlan>& cells) {
  const std::string axis = swept_axis(claim, block);
  std::vector<std::size_t> position(block.axes.size());
  do {
    Definitions chosen;
    Block single;
    std::vector<std::string> series;
    for (std::size_t a = 0; a < position.size(); ++a) {
      const auto& [name, values] = block.axes[a];
      chosen[name] = values[position[a]];
      single.axes.push_back({name, {chosen[name]}});
      if (name != axis) series.push_back(to_text(single.axes.back()));
    }
    CellSolver solver(claim, defaults, chosen);
    Parameters values;
    for (const Axis& key : block.axes)
      values.set(key.name, solver.value_of_key(key.name, chosen[key.name]));
    cells.push_back({{values}, axis, join(series, ", "), single});
    cells.back().exact[values.text()] = solver.exact();
  } while (advance(position, block));
}

/// A slope's cell is a whole series.
std::vector<CellPlan> join_series(const Claim& claim, const std::vector<CellPlan>& cells) {
  constexpr std::size_t most_sizes = 100;
  std::vector<CellPlan> joined;
  for (const CellPlan& cell : cells) {
    // A table or `--set` may have taken them away, which must not stop the run's other claims.
    if (cell.axis != claim.along || !(cell.settings[0].number(cell.axis) > 0))
      fail<NotApplicable>("a slope needs two or more positive values of {}", claim.along);
    const auto same = std::find_if(joined.begin(), joined.end(), [&](const CellPlan& other) {
      return other.series == cell.series;
    });
    if (same == joined.end()) {
      joined.push_back(cell);
    } else {
      same->settings.push_back(cell.settings[0]);
      same->exact.insert(cell.exact.begin(), cell.exact.end());
      if (same->settings.size() > most_sizes)
        fail("claim {}: a slope can take at most {} values of {}", claim.id, most_sizes,
             claim.along);
    }
  }
  for (CellPlan& cell : joined) {
    std::sort(cell.settings.begin(), cell.settings.end(), [&](const auto& a, const auto& b) {
      return a.number(claim.along) < b.number(claim.along);
    });
  }
  std::erase_if(joined, [](const CellPlan& cell) { return cell.settings.size() < 2; });
  if (joined.empty()) fail<NotApplicable>("a slope needs two or more values of {}", claim.along);
  return joined;
}

}  // namespace

void limit_cells(const Claim& claim, const std::vector<Block>& grid) {
  double total = 0;
  for (const Block& block : grid) {
    double cells = 1;
    for (const Axis& axis : block.axes) cells *= static_cast<double>(axis.values.size());
    total += cells;
  }
  if (total > most_cells) {
    fail("claim {}: the grid has {} cells; the limit is {}", claim.id, brief(total), most_cells);
  }
}

std::vector<CellPlan> expand(const Claim& claim, const std::vector<Block>& grid,
                             const GridChoice& choice) {
  const std::vector<Block> blocks = select_blocks(claim, grid, choice);
  limit_cells(claim, blocks);
  const Parameters defaults = claim.simulator->complete({}, choice.table);
  std::vector<CellPlan> cells;
  for (const Block& block : blocks) add_cells(claim, block, defaults, cells);

  const bool slope = claim.has_slope();
  std::set<std::string> seen;
  std::erase_if(cells, [&](const CellPlan& cell) {
    std::map<std::string, std::string> all;
    for (const auto& [name, value] : defaults) all[name] = to_text(value);
    for (const auto& [name, value] : cell.settings[0]) all[name] = to_text(value);
    // Two series may cross, and a slope or a fitted constant needs each of them whole.
    std::string text = slope || claim.fit ? std::to_string(stable_hash(cell.series)) : "";
    for (const auto& [name, value] : all) text += fmt::format("|{}={}", name, value);
    return !seen.insert(text).second;
  });
  return slope ? join_series(claim, cells) : cells;
}

Expr as_expr(const Value& value) {
  if (const auto* x = std::get_if<double>(&value)) return number(*x);
  return make({.op = Op::text, .text = std::get<std::string>(value)});
}

Expr grid_value(const Claim& claim, const std::string& key, Source source) {
  const ParameterSpec* spec = claim.parameter(key);
  if (spec == nullptr || (spec->domain.choices.empty() && !claim.is_choice(key)))
    return parse(std::move(source));
  std::string choice(trim(source.text));
  return make({.op = Op::text,
               .place = {std::make_shared<Source>(std::move(source))},
               .text = std::move(choice)});
}

std::optional<Axis> parse_axis(const Claim& claim, const std::string& assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string::npos) fail("--set {}: expected KEY=V1,V2,...", assignment);
  Axis axis{std::string(trim(assignment.substr(0, equals)))};
  if (!claim.has_key(axis.name)) return std::nullopt;
  int depth = 0;
  for (std::size_t start = equals + 1, at = start; at <= assignment.size(); ++at) {
    const char c = assignment[at];
    depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
    if (at < assignment.size() && (c != ',' || depth > 0)) continue;
    axis.values.push_back(
        grid_value(claim, axis.name, {assignment.substr(start, at - start), "--set " + axis.name}));
    start = at + 1;
  }
  return axis;
}

std::string to_text(const Axis& axis) {
  std::vector<std::string> values;
  for (const Expr& value : axis.values) {
    values.push_back(value->op == Op::text                            ? value->text
                     : value->op == Op::number && value->text.empty() ? exact_text(value->value)
                                                                      : to_text(value));
  }
  return axis.name + "=" + join(values, ",");
}

}  // namespace genbound
