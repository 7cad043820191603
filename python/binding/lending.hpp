#pragma once

#include "python/binding/call.hpp"

namespace genbound::python {

/// Lends the call what a genbound._lent.Lent holds.
void lend(nb::handle lent, Call& call);

}  // namespace genbound::python
