#pragma once

#include <string>
#include <vector>

#include "sim/model/array.hpp"
#include "sim/model/syntax/syntax.hpp"

/// What one trial of a model does, at one setting: a straight list of operations on arrays of known
/// shape. Loops are unrolled, branches are selections, and what no draw reaches is already worked
/// out.
namespace genbound::model {

enum class Op : std::uint8_t {
  // By element: every input has the shape of `out`. They mean what NumPy's and SciPy's do.
  copy,
  negate,
  abs,
  sign,
  floor,
  ceil,
  /// Halves go to the even number.
  round,
  truncate,
  square,
  sqrt,
  logical_not,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  minimum,
  maximum,
  less,
  less_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  /// in[1] where in[0], else in[2].
  select,
  clip,
  /// in[2] + in[0]·in[1] and in[2] − in[0]·in[1], rounded twice. Only the engine makes these.
  add_product,
  subtract_product,

  // By element too, and worked out by a library.
  pi,
  exp,
  log,
  log2,
  log1p,
  expm1,
  sin,
  cos,
  tanh,
  ndtr,
  ndtri,
  gammaln,
  power,
  kl,
  rel_entr,
  kl_inverse,
  comb,

  // With an index, by element.
  /// in[0], or in[0] + length if it is negative. A fault unless that is from 0 to length − 1.
  position,
  /// What lies in[1]·step beyond in[0]'s element, in its buffer.
  gather,
  /// Where the mask holds, writes or adds in[0] to what lies in[1]·step beyond `out`'s element.
  scatter,
  scatter_add,

  // Along the inputs' last axis. `out` has size 1 there, but for the last three.
  sum,
  product,
  largest,
  smallest,
  argmax,
  argmin,
  /// Σ in[0]·in[1]. A product of matrices is one, of broadcast inputs.
  dot,
  cumsum,
  sort,
  /// Stable.
  argsort,

  // On matrices.
  /// in[0]⁻¹·in[1]; a fault if in[0] is singular.
  solve,
  /// ln |det in[0]|.
  logdet,
  /// From the lower triangle, rising.
  eigvalsh,
  /// Falling.
  svdvals,

  // Draws. `out` is a whole buffer, in order. Checks come first, so an argument is invalid only in
  // a trial that nobody will use; the draw must still end, and an index must still be in range.
  /// In (0, 1).
  uniform,
  normal,
  exponential,
  laplace,
  /// With the shape in[0] ≥ 0 and scale 1; and the logarithm of one, which does not underflow.
  gamma,
  log_of_gamma,
  poisson,
  // Draws with finitely many outcomes.
  /// One of 0, …, in[0] − 1.
  integers,
  bernoulli,
  signs,
  /// (n, p).
  binomial,
  /// (good, bad, sample).
  hypergeometric,
  /// Each element of `out` is an index into the vector in[0], whose chances add up to 1.
  categorical,
  /// Each row of `out` has the counts of in[0] draws from that row of in[1]. Both have the shape of
  /// `out`. The last cell takes the chance that the others leave.
  multinomial,
  /// The vector 0, …, size − 1 in a random order.
  permutation,

  // These have no `out`.
  /// A fault, with the message `Program::faults[length]`, unless all of in[0] holds. in[1], if it
  /// is there, has in[0]'s shape, and its offending element stands for the `{}` in the message.
  check,
  /// An `assert` that every trial meets says that in[0] ≤ in[1]. A check has gone before.
  asserted,
  /// If the mask holds in no trial, all up to the `label` with the same `length` may be left out.
  skip,
  label,

  // Only the engine makes these.
  /// A whole buffer again, but with the numbers of each trial side by side.
  by_trial,
  /// As `gather`, of a row at a scalar index, from such a buffer.
  gather_row,
};

inline bool is_by_element(Op op) {
  return op <= Op::scatter_add;
}
inline bool is_draw(Op op) {
  return op >= Op::uniform && op <= Op::permutation;
}
inline bool is_finite_draw(Op op) {
  return op >= Op::integers && op <= Op::permutation;
}
/// Whether the result is a condition, a whole number or an index that depends on a comparison. The
/// doubles decide those, as they do in Python.
inline bool is_decision(Op op) {
  return (op >= Op::sign && op <= Op::truncate) || op == Op::logical_not ||
         op == Op::floor_divide || (op >= Op::less && op <= Op::logical_or) || op == Op::position ||
         op == Op::argmax || op == Op::argmin || op == Op::argsort;
}

struct Buffer {
  std::int32_t size = 0;
  /// For a fixed one, where its numbers start in `Program::numbers`; else −1.
  std::int32_t numbers = -1;

  bool is_fixed() const { return numbers >= 0; }
};

/// A view of a buffer. Buffer 0 stands for none, and layout 0 is a scalar's.
struct Operand {
  std::uint32_t buffer = 0;
  std::int32_t offset = 0;
  std::uint32_t layout = 0;

  explicit operator bool() const { return buffer != 0; }
  bool operator==(const Operand&) const = default;
};

/// Most buffers are written once, whole. Others are filled piece by piece, or changed later by a
/// `copy`, a `select` or a scatter; the `select` of a masked write reads its own `out` as in[2].
struct Instruction {
  Op op;
  /// Of `out`.
  Kind kind;
  Position position;
  std::int32_t length = 0;
  std::int32_t step = 0;
  Operand out;
  std::array<Operand, 3> in;
  /// A scalar condition: the trials that really get here. The others run along, and may hold
  /// anything, but raise no fault and scatter nothing. Only what can do either has one, and draws.
  Operand mask;
};

/// No instruction has this index.
inline constexpr std::uint32_t never = ~std::uint32_t{0};

template <class Visit>
void each_input(const Instruction& instruction, Visit visit) {
  for (const Operand& operand : instruction.in) {
    if (operand) visit(operand);
  }
  if (instruction.mask) visit(instruction.mask);
}

/// A scalar that differs from trial to trial.
struct Output {
  std::string name;
  Kind kind;
  Operand value;
};

struct Program {
  std::vector<Instruction> instructions;
  std::vector<Buffer> buffers{Buffer{}};
  std::vector<Layout> layouts{Layout{}};
  std::vector<double> numbers;
  std::vector<std::string> faults;
  std::vector<Output> outputs;

  const Layout& layout(const Operand& operand) const { return layouts[operand.layout]; }
};

/// What would be an exception in Python: a bad index, an invalid argument of a draw, a singular
/// matrix, or a broken `assert`.
struct Fault {
  Position position;
  std::string cause;
  /// Whether the model is only too large at this setting.
  bool is_limit = false;
};

}  // namespace genbound::model
