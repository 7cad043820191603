#pragma once

#include <span>

#include "sim/model/program.hpp"

/// A program's operations on enclosures, at the working precision.
namespace genbound::model {

/// Rough nanoseconds for the operation, given the shapes of its first input and its result.
double cost_of_enclosing(Op op, const Layout& in, const Layout& out);

/// For an operation by element that decides nothing.
Real enclose_element(Op op, const Real& a, const Real& b, const Real& c);

/// For `sum`, `product`, `largest` and `smallest`.
Real enclose_reduction(Op op, std::span<const Real> row);

/// Matrices are held by rows. The results are unknown where no pivot is surely other than 0.
std::vector<Real> enclose_solution(std::vector<Real> matrix, std::vector<Real> sides,
                                   std::size_t n);
Real enclose_logdet(std::vector<Real> matrix, std::size_t n);

}  // namespace genbound::model
