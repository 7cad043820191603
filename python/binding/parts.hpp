#pragma once

#include "python/binding/call.hpp"

/// The parts of the module genbound._core. python/genbound/_core.pyi lists what they define.
namespace genbound::python {

void bind_errors(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_results(nb::module_& module);
void bind_monitor(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_learners(nb::module_& module);

}  // namespace genbound::python
