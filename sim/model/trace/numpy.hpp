#pragma once

#include "sim/model/trace/tape.hpp"

/// NumPy's operations on arrays, with its rules for shapes and kinds.
namespace genbound::model {

/// An operation by element, on inputs that it broadcasts.
Array map(Tape& tape, Op op, Kind kind, const Array& a, const Array& b = {}, const Array& c = {});
/// Of the kind that holds both.
Kind common_kind(const Array& a, const Array& b);
Array select(Tape& tape, const Array& condition, const Array& a, const Array& b);
/// Whether each element is not 0.
Array as_condition(Tape& tape, const Array& x);
Array as_kind(Tape& tape, const Array& x, Kind kind);
/// The same numbers, as whole ones. A fraction is a fault, and stands for the `{}` in its cause.
Array checked_whole(Tape& tape, const Array& x, const std::string& cause);

Array operate(Tape& tape, Operator op, const Array& x);
Array operate(Tape& tape, Operator op, const Array& a, const Array& b);

/// A view where it can be.
Array reshaped(Tape& tape, const Array& x, const Shape& shape);
Array flattened(Tape& tape, const Array& x);
Array counting_to(Tape& tape, std::int32_t count);
Array identity(Tape& tape, std::int32_t rows, std::int32_t columns);
Array concatenated(Tape& tape, const std::vector<Array>& parts, int axis);
Array stacked(Tape& tape, std::vector<Array> parts, int axis);

Shape all_axes(const Array& x);
/// One of the operations from `sum` to `argmin`, over these axes.
Array reduce(Tape& tape, Op op, const Array& x, const Shape& axes, bool keep_axes = false);
/// `cumsum`, `sort` or `argsort`.
Array along_axis(Tape& tape, Op op, const Array& x, int axis);
Array softmax(Tape& tape, const Array& x, const Shape& axes);
Array matrix_product(Tape& tape, const Array& a, const Array& b);

}  // namespace genbound::model
