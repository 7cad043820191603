#pragma once

#include "check/language/expression.hpp"

namespace genbound {

/// Reads an expression of docs/language.md. A syntax error is an InputError that points at it.
Expr parse(Source source);

}  // namespace genbound
