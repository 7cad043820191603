#include "sim/model/trace/tape.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/cancel.hpp"
#include "base/text.hpp"
#include "sim/model/engine/functions.hpp"
#include "sim/model/engine/geometry.hpp"
#include "sim/model/engine/kernels.hpp"
#include "sim/model/engine/rewrite.hpp"
#include "sim/model/limits.hpp"
#include "sim/model/trace/mistake.hpp"

namespace genbound::model {
namespace {

/// Rough nanoseconds to make room for one, and to look at it.
constexpr double cost_of_a_fixed_number = 10;

bool are_fixed(const std::array<Array, 3>& inputs) {
  return std::all_of(inputs.begin(), inputs.end(),
                     [](const Array& input) { return !input || input.is_fixed(); });
}

bool is_scatter(Op op) {
  return op == Op::scatter || op == Op::scatter_add;
}

bool may_be_whole(Op op, const std::array<Array, 3>& inputs) {
  bool has_a_power = op == Op::power;
  for (const Array& input : inputs) {
    if (input && input.kind == Kind::real && !input.may_be_whole) return false;
    has_a_power = has_a_power || input.may_be_whole;
  }
  const bool is_function = op >= Op::pi && op <= Op::comb && op != Op::power;
  return has_a_power && !is_function && op != Op::divide && op != Op::sqrt;
}

bool heeds_the_mask(Op op) {
  return op == Op::position || is_scatter(op) || op == Op::solve || is_draw(op) ||
         op == Op::check || op == Op::skip;
}

/// A fixed storage, which counts among those held for as long as it lives.
struct HeldStorage : Storage {
  std::shared_ptr<std::int64_t> held;

  ~HeldStorage() { *held -= size; }
};

[[noreturn]] void refuse_memory() {
  refuse_size("what no draw reaches would hold over {} numbers at once, which is the limit",
              most_numbers);
}

}  // namespace

bool are_same_numbers(const Array& a, const Array& b) {
  if (!a.is_fixed() || !b.is_fixed()) return false;
  for (std::int64_t i = 0; i < a.count(); ++i) {
    if (std::bit_cast<std::uint64_t>(a.value(i)) != std::bit_cast<std::uint64_t>(b.value(i)))
      return false;
  }
  return true;
}

Array Tape::room(const Shape& shape, Kind kind, bool is_fixed) {
  const std::int32_t size = count_of(shape);
  std::shared_ptr<Storage> storage;
  if (is_fixed || size == 0) {
    if (*held_ + size > most_numbers) refuse_memory();
    auto counted = std::make_shared<HeldStorage>();
    counted->held = held_;
    *held_ += size;
    storage = std::move(counted);
    storage->size = size;
    storage->values.resize(static_cast<std::size_t>(size));
    fixed_cost_ += cost_of_a_fixed_number * size;
  } else {
    storage = std::make_shared<Storage>();
    storage->size = size;
    storage->is_fixed = false;
    storage->buffer = new_buffer(size);
  }
  storage->born_at = now();
  storage->born_under = mask.id;
  Array array{.storage = std::move(storage), .kind = kind};
  return shape.empty() ? array : with_shape(std::move(array), shape);
}

Array Tape::number(double value, Kind kind) {
  return numbers({&value, 1}, {}, kind);
}

Array Tape::numbers(std::span<const double> values, const Shape& shape, Kind kind) {
  Array array = room(shape, kind, true);
  for (std::size_t i = 0; i < values.size(); ++i) array.storage->values[i].fill(values[i]);
  return array;
}

Array Tape::apply(Op op, Kind kind, const Shape& shape, std::array<Array, 3> inputs,
                  std::int32_t length, std::int32_t step) {
  const bool fixed = are_fixed(inputs);
  Operation operation{op, {}, std::move(inputs), length, step};
  if (is_finite_draw(op) && fixed && companion_ != nullptr && !mask.condition) {
    operation.out = room(shape, kind, true);
    if (operation.out.count() == 0 || companion_->choose(operation)) return operation.out;
  }
  operation.out = room(shape, kind, fixed && !is_draw(op));
  for (const Array& input : operation.in)
    operation.out.has_lost_digits |= input.has_lost_digits && kind == Kind::real;
  operation.out.may_be_whole = kind == Kind::real && may_be_whole(op, operation.in);
  perform(operation);
  return operation.out;
}

void Tape::apply(Operation operation) {
  perform(operation);
}

void Tape::perform(Operation& operation) {
  count_operation();
  if (operation.out.count() == 0) return;
  Storage& target = *operation.out.storage;
  const bool masked = is_scatter(operation.op) && mask.condition && target.born_under != mask.id;
  if (target.is_fixed && !masked && are_fixed(operation.in)) return work_out(operation);
  make_varying(target);
  record(operation);
}

Array Tape::copy(const Array& array) {
  Array result = apply(Op::copy, array.kind, shape_of(array), {array});
  if (array.rank == 0) result.below = array.below;
  return result;
}

void Tape::write(const Array& target, Array value) {
  if (value.storage == target.storage) value = copy(value);
  if (!mask.condition || target.storage->born_under == mask.id)
    return apply({Op::copy, target, {value}});
  if (are_same_numbers(target, value)) return;
  apply({Op::select, target, {broadcast_to(mask.condition, shape_of(target)), value, target}});
}

void Tape::work_out(Operation& operation) {
  Array& result = operation.out;
  const auto& [a, b, c] = operation.in;
  Geometry geometry{.length = operation.length, .step = operation.step};
  std::array<Pack*, slots> memory{};
  memory.fill(result.storage->values.data());
  for (std::size_t s = 0; const Array* array : {&std::as_const(result), &a, &b, &c}) {
    if (*array) {
      geometry.layout[s] = array->layout;
      memory[s] = array->storage->values.data() + array->offset;
    }
    ++s;
  }
  fixed_work_ += static_cast<double>(std::max(result.count(), a.count()));
  fixed_cost_ +=
      result.count() == 1 && a.count() == 1 ? 0 : lanes * cost_for(operation.op, geometry);
  if (fixed_cost_ > most_work) {
    refuse_size("what no draw reaches would take over {}, which is the limit",
                duration_text(most_work / 1e9));
  }

  if (companion_ != nullptr) companion_->before(operation);
  if (operation.op >= Op::pi && operation.op <= Op::comb) {
    for (std::int64_t i = 0; i < result.count(); ++i) {
      result.storage->values[result.index(i)].fill(
          function_value(operation.op, a ? a.value(i) : 0, b ? b.value(i) : 0));
    }
  } else {
    plan_loops(operation.op, geometry);
    Frame frame{.loose = &memory};
    const Step step{kernel_for(operation.op, geometry), &geometry, {}, position};
    step.kernel(step, frame);
  }
  result.storage->buffer_is_current = false;
  // Past 2⁵³ a whole number is rounded like any other.
  for (std::int64_t i = 0; result.kind == Kind::whole && i < result.count(); ++i) {
    if (!(std::abs(result.value(i)) >= 0x1p53)) continue;
    result.kind = Kind::real;
    result.has_lost_digits = true;
  }
  if (companion_ != nullptr) companion_->after(operation);
}

void Tape::record(const Operation& operation) {
  Instruction instruction{operation.op, operation.out.kind, position, operation.length,
                          operation.step};
  instruction.out = operand_of(operation.out);
  for (std::size_t i = 0; i < operation.in.size(); ++i)
    instruction.in[i] = operand_of(operation.in[i]);
  if (heeds_the_mask(operation.op)) instruction.mask = operand_of(mask.condition);
  program_.instructions.push_back(instruction);
}

void Tape::make_varying(Storage& storage) {
  if (!storage.is_fixed) return;
  const std::span<const Pack> values = storage.values;
  const bool alike = std::all_of(values.begin(), values.end(), [&](const Pack& pack) {
    return std::bit_cast<std::uint64_t>(pack[0]) == std::bit_cast<std::uint64_t>(values[0][0]);
  });
  const Layout in_order = with_shape({}, {storage.size}).layout;
  Instruction start{Op::copy, Kind::real, position};
  start.in[0] = {buffer_of(alike ? values.first(1) : values), 0,
                 index_of(alike ? Layout{in_order.size} : in_order)};
  storage.buffer = new_buffer(storage.size);
  start.out = {storage.buffer, 0, index_of(in_order)};
  storage.is_fixed = false;
  storage.values = {};
  storage.exact = {};

  // What reads it later must find these numbers, even if this part of a loop is skipped.
  const auto skip = std::find_if(skips_.begin(), skips_.end(), [&](const OpenSkip& open) {
    return open.first >= storage.born_at;
  });
  if (skip == skips_.end()) {
    program_.instructions.push_back(start);
  } else {
    hoisted_.emplace(skip->first, start);
  }
}

std::uint32_t Tape::new_buffer(std::int32_t size) {
  program_.buffers.push_back({size});
  return static_cast<std::uint32_t>(program_.buffers.size() - 1);
}

std::uint32_t Tape::buffer_of(std::span<const Pack> values) {
  if (values.size() == 1) {
    const auto [known, is_new] =
        scalars_.try_emplace(std::bit_cast<std::uint64_t>(values[0][0]), program_.buffers.size());
    if (!is_new) return known->second;
  }
  std::vector<double>& numbers = program_.numbers;
  if (numbers.size() + values.size() > most_numbers) refuse_memory();
  program_.buffers.push_back(
      {static_cast<std::int32_t>(values.size()), static_cast<std::int32_t>(numbers.size())});
  for (const Pack& pack : values) numbers.push_back(pack[0]);
  return static_cast<std::uint32_t>(program_.buffers.size() - 1);
}

std::uint32_t Tape::index_of(const Layout& layout) {
  if (layout == Layout{}) return 0;
  const auto& [size, stride] = layout;
  const auto [known, is_new] = layouts_.try_emplace(
      {size[0], size[1], size[2], stride[0], stride[1], stride[2]}, program_.layouts.size());
  if (is_new) program_.layouts.push_back(layout);
  return known->second;
}

Operand Tape::operand_of(const Array& array) {
  if (!array) return {};
  Storage& storage = *array.storage;
  if (storage.is_fixed && !std::exchange(storage.buffer_is_current, true))
    storage.buffer = buffer_of(storage.values);
  return {storage.buffer, array.offset, index_of(array.layout)};
}

void Tape::check(const Array& condition, const std::string& cause, const Array& shown) {
  count_operation();
  if (condition.is_fixed() || condition.count() == 0) {
    for (std::int64_t i = 0; i < condition.count(); ++i) {
      if (condition.value(i) != 0) continue;
      fault(shown ? replace_all(cause, "{}", exact_text(shown.value(i))) : cause);
    }
    return;
  }
  const auto [known, is_new] = faults_.try_emplace(cause, program_.faults.size());
  if (is_new) program_.faults.push_back(cause);
  const Array offender = broadcast_to(shown ? shown : condition, shape_of(condition));
  record({Op::check, {}, {condition, offender}, known->second});
}

void Tape::check_unreached(const std::string& cause) {
  check(apply(Op::logical_not, Kind::condition, {}, {mask.condition}), cause);
}

void Tape::note_order(const Array& smaller, const Array& larger) {
  const Shape shape = broadcast_shape(shape_of(smaller), shape_of(larger));
  if (mask.condition || are_fixed({smaller, larger}) || count_of(shape) == 0) return;
  record({Op::asserted, {}, {broadcast_to(smaller, shape), broadcast_to(larger, shape)}});
}

Mask Tape::narrowed(const Mask& within, const Array& condition) {
  if (!within.condition) return mask_of(condition);
  return mask_of(apply(Op::logical_and, Kind::condition, {}, {within.condition, condition}));
}

void Tape::skip_to(std::int32_t label) {
  if (skips_.empty() || skips_.back().label != label) skips_.push_back({label, now()});
  record({Op::skip, {}, {}, label});
}

void Tape::place(std::int32_t label) {
  if (skips_.empty() || skips_.back().label != label) return;
  skips_.pop_back();
  record({Op::label, {}, {}, label});
}

bool Tape::may_have_skipped_since(std::uint32_t time) const {
  return !skips_.empty() && skips_.back().first >= time;
}

void Tape::count_operation() {
  stop_if_cancelled();
  if (++operations_ > most_operations) {
    refuse_size(
        "with its loops written out, the model has over {} operations, which is the limit; "
        "work on whole arrays, or shorten a loop",
        brief(most_operations));
  }
}

void Tape::add_output(std::string name, const Array& scalar) {
  program_.outputs.push_back({std::move(name), scalar.kind, operand_of(scalar)});
}

Program Tape::finish() {
  std::vector<Instruction>& all = program_.instructions;
  auto unmoved = static_cast<std::ptrdiff_t>(all.size());
  all.resize(all.size() + hoisted_.size());
  auto moved = all.end();
  while (!hoisted_.empty()) {
    const auto extra = hoisted_.extract(std::prev(hoisted_.end()));
    moved = std::move_backward(all.begin() + extra.key(), all.begin() + unmoved, moved);
    *--moved = extra.mapped();
    unmoved = extra.key();
  }
  drop_unused(program_);
  return std::move(program_);
}

}  // namespace genbound::model
