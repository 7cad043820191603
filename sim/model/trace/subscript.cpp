#include "sim/model/trace/subscript.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sim/model/trace/mistake.hpp"
#include "sim/model/trace/numpy.hpp"

namespace genbound::model {
namespace {

Array as_index(Tape& tape, const Object& object) {
  Array index = as_array(tape, object);
  if (index.kind == Kind::condition) {
    refuse(
        "a condition is no index, since the shape would depend on it; write "
        "where(condition, x, 0), or int(condition) for the index 0 or 1");
  }
  if (index.kind != Kind::real || index.count() == 0) return index;
  if (!index.may_be_whole)
    refuse("an index must be a whole number, and this is a fraction; write // or int(...)");
  return checked_whole(tape, index, "an index must be a whole number, but is {}");
}

/// Python's rules for start:stop:step.
Array slice_of(Tape& tape, const Array& array, int axis, const Object& slice) {
  const double length = array.size(axis);
  const auto part = [&](std::size_t i, double otherwise) {
    return slice.items[i].is_given() ? fixed_whole(slice.items[i], "the end or step of a slice")
                                     : otherwise;
  };
  const double step = std::clamp(part(2, 1), -length - 1, length + 1);
  if (step == 0) tape.fault("the step of a slice cannot be 0");
  const auto end = [&](std::size_t i, double otherwise) {
    const double given = part(i, otherwise);
    const double shift = step > 0 ? 0 : 1;
    return std::clamp(given < 0 ? given + length : given, -shift, length - shift);
  };
  const double first = end(0, step > 0 ? 0 : infinity);
  const double count = std::ceil((end(1, step > 0 ? infinity : -infinity) - first) / step);
  return sliced(array, axis, static_cast<std::int32_t>(first),
                static_cast<std::int32_t>(std::max(count, 0.0)), static_cast<std::int32_t>(step));
}

void move_on(Tape& tape, Selection& selection, const Array& position, std::int32_t stride,
             std::int32_t length) {
  if (!selection.index) {
    selection.index = position;
    selection.step = stride;
    selection.length = length;
    return;
  }
  const auto times = [&](const Array& x, std::int32_t factor) {
    return factor == 1 ? x
                       : map(tape, Op::multiply, Kind::whole, x, tape.number(factor, Kind::whole));
  };
  selection.index = map(tape, Op::add, Kind::whole, times(selection.index, selection.step),
                        times(position, stride));
  selection.step = 1;
  selection.length = 0;
}

/// Gives the axes of an array of indices their place among the others.
void insert_index_axes(Selection& selection, std::size_t at) {
  const Shape added = shape_of(selection.index);
  Shape shape = shape_of(selection.base);
  Shape strides = strides_of(selection.base);
  for (std::size_t later = at; later < shape.size(); ++later)
    selection.index = with_new_axis(selection.index, selection.index.rank);
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(at), added.begin(), added.end());
  strides.insert(strides.begin() + static_cast<std::ptrdiff_t>(at), added.size(), 0);
  selection.base = with_axes(selection.base, shape, strides);
  selection.is_copy = true;
}

}  // namespace

Array position_in(Tape& tape, const Array& index, std::int32_t length) {
  if (index.below > 0 && index.below <= length) return index;
  if (length == 0 && index.count() > 0) tape.fault("an empty axis has no index");
  return tape.apply(Op::position, Kind::whole, shape_of(index), {index}, length);
}

Selection Selection::narrowed(Tape& tape, std::span<const Object> indices) const {
  const auto given = std::count_if(indices.begin(), indices.end(),
                                   [](const Object& item) { return item.is_given(); });
  if (given > base.rank) {
    refuse("{} too many for the shape {}",
           given == 1 ? "1 index is" : fmt::format("{} indices are", given),
           shape_text(shape_of(base)));
  }
  Selection result = *this;
  int axis = 0;
  // NumPy puts the axes of index arrays where those stand, or first if a slice comes between them.
  int index_axis = -1;
  for (const Object& item : indices) {
    if (!item.is_given()) {
      result.base = with_new_axis(result.base, axis++);
    } else if (item.type == Object::Type::slice) {
      result.base = slice_of(tape, result.base, axis++, item);
    } else {
      index_axis = index_axis < 0 || index_axis == axis ? axis : 0;
      const std::int32_t size = result.base.size(axis);
      const Array position = position_in(tape, as_index(tape, item), size);
      const bool is_known = position.rank == 0 && position.is_fixed();
      if (!is_known) move_on(tape, result, position, result.base.stride(axis), size);
      result.base =
          at_index(result.base, axis, is_known ? static_cast<std::int32_t>(position.value()) : 0);
    }
  }
  if (result.index && result.index.rank > 0)
    insert_index_axes(result, static_cast<std::size_t>(index_axis));
  return result;
}

Array Selection::read(Tape& tape) const {
  if (!index) return base.rank == 0 ? tape.copy(base) : base;
  const Shape shape = shape_of(base);
  return tape.apply(Op::gather, base.kind, shape, {base, broadcast_to(index, shape)}, length, step);
}

void Selection::write(Tape& tape, Array value) const {
  if (value.kind > base.kind && base.kind == Kind::condition) value = as_condition(tape, value);
  if (value.kind > base.kind) {
    value = checked_whole(
        tape, value,
        "NumPy would cut {} to a whole number, to store it in this array; make the array of "
        "fractions, as in 1.0 * x, or write int(...)");
  }
  while (value.rank > base.rank && value.size(0) == 1) value = at_index(value, 0, 0);
  if (index && value.storage == base.storage) value = tape.copy(value);
  const Shape shape = shape_of(base);
  value = broadcast_to(value, shape);
  if (!index) return tape.write(base, value);
  tape.apply({Op::scatter, base, {value, broadcast_to(index, shape)}, length, step});
}

}  // namespace genbound::model
