#include "check/algebra.hpp"

#include <algorithm>
#include <map>

#include "check/evaluate.hpp"

namespace genbound {
namespace {

bool is_number(const Expr& expr) {
  return expr->op == Op::number;
}

/// Splits `weight`·expr into a constant and multiples of parts that are not linear.
void split_linear(const Expr& expr, double weight, double& constant,
                  std::vector<std::pair<double, Expr>>& parts) {
  const auto& args = expr->args;
  const auto descend = [&](std::size_t arg, double factor) {
    split_linear(args[arg], weight * factor, constant, parts);
  };
  if (is_number(expr)) {
    constant += weight * expr->value;
  } else if (expr->op == Op::negate) {
    descend(0, -1);
  } else if (expr->op == Op::add || expr->op == Op::subtract) {
    descend(0, 1);
    descend(1, expr->op == Op::add ? 1 : -1);
  } else if (expr->op == Op::multiply && is_number(args[0])) {
    descend(1, args[0]->value);
  } else if (expr->op == Op::multiply && is_number(args[1])) {
    descend(0, args[1]->value);
  } else if (expr->op == Op::divide && is_number(args[1])) {
    descend(0, 1 / args[1]->value);
  } else {
    parts.emplace_back(weight, expr);
  }
}

using Terms = std::vector<std::pair<double, Expr>>;

Expr sum_of_terms(const Terms& terms, double constant) {
  Expr sum;
  for (const auto& [weight, part] : terms) {
    const Expr term = weight == 1 ? part : make(Op::multiply, {number(weight), part});
    sum = sum ? make(Op::add, {sum, term}) : term;
  }
  if (!sum) return number(constant);
  return constant == 0 ? sum : make(Op::add, {sum, number(constant)});
}

/// Adds up the weights of equal parts, so that x − x has no range.
Terms collected(const Terms& terms) {
  std::map<std::string, std::pair<double, Expr>> by_text;
  for (const auto& [weight, part] : terms) {
    auto& entry = by_text[to_text(part)];
    entry = {entry.first + weight, part};
  }
  Terms result;
  for (const auto& [text, term] : by_text) {
    if (term.first != 0) result.push_back(term);
  }
  return result;
}

double constant_value(const Expr& expr) {
  return fold(expr)->value;
}

}  // namespace

Expr pair_means(const Expr& expr) {
  double constant = 0;
  Terms parts;
  split_linear(expr, 1, constant, parts);
  Terms terms;
  std::map<std::size_t, Terms> means_by_simulation;
  for (const auto& [weight, part] : parts) {
    if (part->op == Op::mean) {
      means_by_simulation[part->index].emplace_back(weight, part->args[0]);
    } else {
      terms.emplace_back(weight, map_args(part, pair_means));
    }
  }
  for (const auto& [simulation, all] : means_by_simulation) {
    const Terms means = collected(all);
    if (means.empty()) continue;
    // A lone mean keeps its weight outside, so that a probability stays one.
    const bool lone = means.size() == 1;
    const Expr per_trial = lone ? means[0].second : sum_of_terms(means, 0);
    terms.emplace_back(lone ? means[0].first : 1, mean_on(simulation, per_trial));
  }
  return sum_of_terms(terms, constant);
}

double complement(const Expr& expr) {
  const auto& args = expr->args;
  if (is_number(expr) && !std::isnan(expr->complement)) return expr->complement;
  switch (expr->op) {
    case Op::subtract: return complement(args[0]) + constant_value(args[1]);
    case Op::add: return complement(args[0]) - constant_value(args[1]);
    case Op::max: return std::min(complement(args[0]), complement(args[1]));
    case Op::min: return std::max(complement(args[0]), complement(args[1]));
    case Op::exp: return -std::expm1(constant_value(args[0]));
    case Op::multiply: {
      const double u = complement(args[0]);
      const double v = complement(args[1]);
      if (std::abs(u) < 0.5 && std::abs(v) < 0.5) return u + v - u * v;
      break;
    }
    case Op::power: {
      const double u = complement(args[0]);
      if (std::abs(u) < 0.5) return -std::expm1(constant_value(args[1]) * std::log1p(-u));
      break;
    }
    default: break;
  }
  return 1 - constant_value(expr);
}

std::optional<Fraction> as_fraction(const Expr& expr) {
  double constant = 0;
  Terms parts;
  split_linear(expr, 1, constant, parts);
  if (parts.size() != 1 || parts[0].second->op != Op::divide) return std::nullopt;
  const auto& args = parts[0].second->args;
  return Fraction{sum_of_terms({{parts[0].first, args[0]}, {constant, args[1]}}, 0), args[1]};
}

double linear_mean(const Expr& expr, std::span<const double> column_means) {
  double mean = 0;
  Terms parts;
  split_linear(expr, 1, mean, parts);
  for (const auto& [weight, part] : parts) {
    if (part->op != Op::column || part->index >= column_means.size()) return undefined;
    mean += weight * column_means[part->index];
  }
  return mean;
}

Expr magnitude(const Expr& expr, double least) {
  const auto& args = expr->args;
  if (expr->op == Op::mean) {
    double constant = 0;
    Terms parts;
    split_linear(fold(args[0]), 1, constant, parts);
    for (auto& [weight, part] : parts) {
      const Expr mean = mean_on(expr->index, part);
      part = make(Op::max, {make(Op::abs, {mean}), number(part->op == Op::column ? least : 0)});
      weight = std::abs(weight);
    }
    return sum_of_terms(parts, std::abs(constant));
  }
  switch (expr->op) {
    case Op::negate:
    case Op::abs: return magnitude(args[0], least);
    case Op::add:
    case Op::subtract: return make(Op::add, {magnitude(args[0], least), magnitude(args[1], least)});
    case Op::multiply:
      return make(Op::multiply, {magnitude(args[0], least), magnitude(args[1], least)});
    case Op::divide: return make(Op::divide, {magnitude(args[0], least), make(Op::abs, {args[1]})});
    default: return make(Op::abs, {expr});
  }
}

Expr with_constant(const Expr& expr, double value) {
  if (expr->op == Op::name) return number(value);
  return map_args(expr, [value](const Expr& arg) { return with_constant(arg, value); });
}

bool is_affine(const Expr& expr, Op leaf) {
  if (expr->op == leaf || !contains(expr, leaf)) return true;
  const auto& args = expr->args;
  const auto free = [&](std::size_t arg) { return !contains(args[arg], leaf); };
  const bool linear = expr->op == Op::add || expr->op == Op::subtract || expr->op == Op::negate ||
                      expr->op == Op::mean || (expr->op == Op::divide && free(1)) ||
                      (expr->op == Op::multiply && (free(0) || free(1)));
  return linear && std::all_of(args.begin(), args.end(),
                               [leaf](const Expr& arg) { return is_affine(arg, leaf); });
}

}  // namespace genbound
