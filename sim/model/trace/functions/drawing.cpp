// The draws, each built from one in standard form; and the values that a search chooses.

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/model/choices.hpp"
#include "sim/model/limits.hpp"
#include "sim/model/trace/built_ins.hpp"
#include "sim/model/trace/mistake.hpp"
#include "sim/model/trace/numpy.hpp"
#include "sim/model/trace/subscript.hpp"

namespace genbound::model {
namespace {

/// The values that an argument may take, both ends included.
struct Allowed {
  double lo;
  double hi;
  std::string_view text;
};

constexpr double tiniest = std::numeric_limits<double>::denorm_min();
constexpr double hugest = std::numeric_limits<double>::max();
constexpr Allowed a_chance{0, 1, "from 0 to 1"};
constexpr Allowed not_negative{0, hugest, "finite and at least 0"};
constexpr Allowed positive{tiniest, hugest, "finite and above 0"};
constexpr Allowed a_count{0, 0x1p53, "from 0 to 2**53"};

/// One call of a draw.
class Drawing {
 public:
  explicit Drawing(const Call& call) : call_(call), tape_(call.tape) {}

  Array number(double x) const { return tape_.number(x, Kind::real); }
  Array real(Op op, const Array& a, const Array& b = {}) const {
    return map(tape_, op, Kind::real, a, b);
  }

  /// A fault unless every element is allowed.
  const Array& require(const Array& x, std::string_view what, const Allowed& allowed) const {
    const auto cause = [&] {
      return fmt::format("{} of {} must be {}, but is {{}}", what, call_.signature.name,
                         allowed.text);
    };
    for (std::int64_t i = 0; x.is_fixed() && i < x.count(); ++i) {
      if (!(x.value(i) >= allowed.lo && x.value(i) <= allowed.hi))
        tape_.fault(replace_all(cause(), "{}", exact_text(x.value(i))));
    }
    if (x.is_fixed()) return x;
    const Array nearest = map(tape_, Op::clip, x.kind, x, number(allowed.lo), number(allowed.hi));
    tape_.check(map(tape_, Op::equal, Kind::condition, nearest, x), cause(), x);
    return x;
  }

  /// Empty if it is left out.
  Array argument(std::size_t i) const {
    return call_.arguments[i].is_given() ? call_.array(i) : Array{};
  }
  Array argument(std::size_t i, const Allowed& allowed) const {
    const bool is_needed = i < call_.signature.required;
    const Array x = is_needed ? call_.array(i) : argument(i);
    return x ? require(x, call_.signature.arguments[i], allowed) : x;
  }
  Array whole(std::size_t i) const {
    Array x = call_.array(i);
    if (x.kind != Kind::real) return x;
    return checked_whole(
        tape_, x,
        fmt::format("{} of {} must be a whole number, but is {{}}; write // or int(...)",
                    call_.signature.arguments[i], call_.signature.name));
  }
  Array count(std::size_t i) const {
    return require(whole(i), call_.signature.arguments[i], a_count);
  }

  /// `size`, or else the shape to which the arguments broadcast.
  Shape shape(const Array& a = {}, const Array& b = {}, const Array& c = {}) const {
    Shape own = broadcast_shape(broadcast_shape(shape_of(a), shape_of(b)), shape_of(c));
    if (!call_["size"].is_given()) return own;
    Shape size = as_shape(tape_, call_["size"]);
    if (broadcast_shape(own, size) != size) {
      refuse("the arguments of {} have the shape {}, which does not fit the size {}",
             call_.signature.name, shape_text(own), shape_text(size));
    }
    return size;
  }

  Array draw(Op op, const Shape& shape, std::array<Array, 3> inputs = {}) const {
    for (Array& input : inputs) {
      if (input) input = broadcast_to(input, shape);
    }
    return tape_.apply(op, op >= Op::poisson ? Kind::whole : Kind::real, shape, std::move(inputs));
  }

  /// location + scale·x, where either may be empty.
  Array placed(Array x, const Array& location, const Array& scale) const {
    const auto is = [](const Array& a, double usual) {
      return !a || (a.rank == 0 && a.is_fixed() && a.value() == usual);
    };
    if (!is(scale, 1)) x = real(Op::multiply, scale, x);
    return is(location, 0) ? x : real(Op::add, location, x);
  }

  /// The chances or weights of the cells, along the last axis.
  Array cells(std::size_t i, const Allowed& allowed) const {
    Array p = argument(i, allowed);
    if (p.rank == 0 || p.layout.size[2] == 0) {
      refuse("{} of {} has an entry for each cell, but this has the shape {}",
             call_.signature.arguments[i], call_.signature.name, shape_text(shape_of(p)));
    }
    return p;
  }

 private:
  const Call& call_;
  Tape& tape_;
};

template <Op op>
Object standard(const Call& call) {
  const Drawing d(call);
  return d.draw(op, d.shape());
}

template <Op op>
Object located(const Call& call) {
  const Drawing d(call);
  const Array location = d.argument(0);
  const Array scale = d.argument(1, not_negative);
  return d.placed(d.draw(op, d.shape(location, scale)), location, scale);
}

Object draw_lognormal(const Call& call) {
  return Drawing(call).real(Op::exp, located<Op::normal>(call).array);
}

Object draw_uniform(const Call& call) {
  const Drawing d(call);
  const Array low = call.array_or(0, 0);
  const Array width = d.real(Op::subtract, call.array_or(1, 1), low);
  d.require(width, "high - low", not_negative);
  return d.placed(d.draw(Op::uniform, d.shape(width)), low, width);
}

Object draw_exponential(const Call& call) {
  const Drawing d(call);
  const Array scale = d.argument(0, not_negative);
  return d.placed(d.draw(Op::exponential, d.shape(scale)), {}, scale);
}

Object draw_pareto(const Call& call) {
  const Drawing d(call);
  const Array a = d.argument(0, positive);
  return d.real(Op::expm1, d.real(Op::divide, d.draw(Op::exponential, d.shape(a)), a));
}

Object draw_geometric(const Call& call) {
  const Drawing d(call);
  const Array p = d.argument(0, {tiniest, 1, "above 0 and at most 1"});
  const Array rate = d.real(Op::negate, d.real(Op::log1p, d.real(Op::negate, p)));
  const Array wait = d.real(Op::divide, d.draw(Op::exponential, d.shape(p)), rate);
  return map(call.tape, Op::maximum, Kind::whole, d.real(Op::ceil, wait), d.number(1));
}

Object draw_gamma(const Call& call) {
  const Drawing d(call);
  const Array shape = d.argument(0, not_negative);
  const Array scale = d.argument(1, not_negative);
  return d.placed(d.draw(Op::gamma, d.shape(shape, scale), {shape}), {}, scale);
}

Object draw_chisquare(const Call& call) {
  const Drawing d(call);
  const Array half = d.real(Op::multiply, d.argument(0, positive), d.number(0.5));
  return d.real(Op::multiply, d.draw(Op::gamma, d.shape(half), {half}), d.number(2));
}

Object draw_student(const Call& call) {
  const Drawing d(call);
  const Array half = d.real(Op::multiply, d.argument(0, positive), d.number(0.5));
  const Shape shape = d.shape(half);
  const Array spread = d.real(Op::sqrt, d.real(Op::divide, d.draw(Op::gamma, shape, {half}), half));
  return d.real(Op::divide, d.draw(Op::normal, shape), spread);
}

/// Gamma draws of a small shape underflow, so their ratios are taken in logarithms.
Object draw_beta(const Call& call) {
  const Drawing d(call);
  const Array a = d.argument(0, positive);
  const Array b = d.argument(1, positive);
  const Shape shape = d.shape(a, b);
  const Array first = d.draw(Op::log_of_gamma, shape, {a});
  const Array odds =
      d.real(Op::exp, d.real(Op::subtract, d.draw(Op::log_of_gamma, shape, {b}), first));
  return d.real(Op::divide, d.number(1), d.real(Op::add, d.number(1), odds));
}

Object draw_dirichlet(const Call& call) {
  const Drawing d(call);
  const Array alpha = d.cells(0, not_negative);
  if (alpha.rank != 1)
    refuse("alpha of dirichlet is a vector, not of shape {}", shape_text(shape_of(alpha)));
  d.require(reduce(call.tape, Op::largest, alpha, {0}), "the largest alpha", positive);
  Shape shape = d.shape();
  shape.push_back(alpha.size(0));
  return softmax(call.tape, d.draw(Op::log_of_gamma, shape, {alpha}),
                 {static_cast<std::int32_t>(shape.size() - 1)});
}

Object draw_poisson(const Call& call) {
  const Drawing d(call);
  const Array mean = call.array_or(0, 1);
  return d.draw(Op::poisson, d.shape(mean), {d.require(mean, "lam", a_count)});
}

Object draw_integers(const Call& call) {
  Tape& tape = call.tape;
  const Drawing d(call);
  const bool has_low = call["high"].is_given();
  const Array low = has_low ? d.whole(0) : Array{};
  Array count = d.whole(has_low ? 1 : 0);
  if (has_low) count = map(tape, Op::subtract, Kind::whole, count, low);
  if (call.flag("endpoint")) count = map(tape, Op::add, Kind::whole, count, d.number(1));
  d.require(count, "high - low", {1, 0x1p53, "from 1 to 2**53"});
  Array x = d.draw(Op::integers, d.shape(count), {count});
  if (has_low && !(low.rank == 0 && low.is_fixed() && low.value() == 0))
    return map(tape, Op::add, Kind::whole, low, x);
  if (x.rank == 0 && count.is_fixed() && count.value() <= most_numbers)
    x.below = static_cast<std::int32_t>(count.value());
  return x;
}

Object draw_bernoulli(const Call& call) {
  const Drawing d(call);
  const Array p = d.argument(0, a_chance);
  Array x = d.draw(Op::bernoulli, d.shape(p), {p});
  if (x.rank == 0) x.below = 2;
  return x;
}

Object draw_binomial(const Call& call) {
  const Drawing d(call);
  const Array n = d.count(0);
  const Array p = d.argument(1, a_chance);
  return d.draw(Op::binomial, d.shape(n, p), {n, p});
}

Object draw_hypergeometric(const Call& call) {
  const Drawing d(call);
  const Array good = d.count(0);
  const Array bad = d.count(1);
  const Array sample = d.count(2);
  d.require(d.real(Op::subtract, d.real(Op::add, good, bad), sample), "ngood + nbad - nsample",
            a_count);
  return d.draw(Op::hypergeometric, d.shape(good, bad, sample), {good, bad, sample});
}

Object draw_categorical(const Call& call) {
  const Drawing d(call);
  const Array p = d.cells(0, not_negative);
  if (p.rank != 1) refuse("p of categorical is a vector, not of shape {}", shape_text(shape_of(p)));
  d.require(reduce(call.tape, Op::sum, p, {0}), "the sum of p", {1 - 1.5e-8, 1 + 1.5e-8, "1"});
  Array x = call.tape.apply(Op::categorical, Kind::whole, d.shape(), {p});
  if (x.rank == 0) x.below = p.size(0);
  return x;
}

Object draw_multinomial(const Call& call) {
  const Drawing d(call);
  const Array n = d.count(0);
  const Array p = d.cells(1, a_chance);
  const int last = p.rank - 1;
  d.require(reduce(call.tape, Op::sum, sliced(p, last, 0, p.size(last) - 1), {last}),
            "the sum of pvals", {0, 1 + 1e-12, "at most 1"});
  Shape shape = d.shape(n, at_index(p, last, 0));
  shape.push_back(p.size(last));
  return d.draw(Op::multinomial, shape, {with_new_axis(n, n.rank), p});
}

Object draw_permutation(const Call& call) {
  const Array x = call.array(0);
  const Shape size = x.rank == 0 ? as_shape(call.tape, x) : Shape{x.size(0)};
  Array order = Drawing(call).draw(Op::permutation, size);
  if (x.rank == 0) return order;
  order.below = size[0];
  const Object index(order);
  return Selection{x}.narrowed(call.tape, {&index, 1}).read(call.tape);
}

template <Choice::Kind kind>
Object choose(const Call& call) {
  Tape& tape = call.tape;
  if (call.choice == nullptr)
    refuse("write this as a line of its own at the top level: x = {}(...)", call.signature.name);
  const Drawing d(call);
  const bool is_real = kind == Choice::Kind::real;
  std::array ends{is_real ? call.array(0) : d.number(kind == Choice::Kind::signs ? -1 : 0),
                  is_real ? call.array(1) : d.number(1)};
  if (!ends[0].is_fixed() || !ends[1].is_fixed())
    refuse("the ends of any_real cannot depend on a draw");
  d.require(d.real(Op::subtract, ends[1], ends[0]), "high - low", not_negative);
  const Shape shape = kind == Choice::Kind::simplex ? as_shape(tape, array_in(call["k"]))
                                                    : d.shape(ends[0], ends[1]);
  if (kind == Choice::Kind::simplex && shape[0] == 0)
    tape.fault("a simplex needs at least 1 point");
  std::array<std::vector<double>, 2> limits;
  for (std::size_t e = 0; e < ends.size(); ++e) {
    ends[e] = broadcast_to(ends[e], shape);
    for (std::int64_t i = 0; i < ends[e].count(); ++i) limits[e].push_back(ends[e].value(i));
  }
  std::vector<double> values;
  try {
    values = chosen_numbers(kind, *call.choice, {shape.data(), shape.size()}, limits[0], limits[1]);
  } catch (const InputError& error) {
    refuse("{}", error.what());
  }
  const Array x =
      tape.numbers(values, shape, kind == Choice::Kind::signs ? Kind::whole : Kind::real);
  if (kind == Choice::Kind::signs) return x;
  // Decimals need not add up to 1, or lie within an end such as 1/3, when they are taken exactly.
  if (is_real) return map(tape, Op::clip, Kind::real, x, ends[0], ends[1]);
  return d.real(Op::divide, x, reduce(tape, Op::sum, x, {0}));
}

}  // namespace

std::vector<BuiltIn> draw_functions() {
  return {define("~normal(loc?, scale?, size#?)", located<Op::normal>),
          define("~standard_normal(size#?)", standard<Op::normal>),
          define("~uniform(low?, high?, size#?)", draw_uniform),
          define("~random(size#?)", standard<Op::uniform>),
          define("~laplace(loc?, scale?, size#?)", located<Op::laplace>),
          define("~lognormal(mean?, sigma?, size#?)", draw_lognormal),
          define("~exponential(scale?, size#?)", draw_exponential),
          define("~pareto(a, size#?)", draw_pareto),
          define("~geometric(p, size#?)", draw_geometric),
          define("~gamma(shape, scale?, size#?)", draw_gamma),
          define("~chisquare(df, size#?)", draw_chisquare),
          define("~standard_t(df, size#?)", draw_student),
          define("~beta(a, b, size#?)", draw_beta),
          define("~dirichlet(alpha, size#?)", draw_dirichlet),
          define("~poisson(lam?, size#?)", draw_poisson),
          define("~integers(low#, high#?, size#?, *, endpoint?)", draw_integers),
          define("~bernoulli(p, size#?)", draw_bernoulli),
          define("~signs(size#?)", standard<Op::signs>),
          define("~binomial(n#, p, size#?)", draw_binomial),
          define("~hypergeometric(ngood#, nbad#, nsample#, size#?)", draw_hypergeometric),
          define("~categorical(p, size#?)", draw_categorical),
          define("~multinomial(n#, pvals, size#?)", draw_multinomial),
          define("~permutation(x#)", draw_permutation),
          define("any_simplex(k#)", choose<Choice::Kind::simplex>),
          define("any_real(low, high, size#?)", choose<Choice::Kind::real>),
          define("any_signs(size#?)", choose<Choice::Kind::signs>)};
}

}  // namespace genbound::model
