#include "base/error.hpp"
#include "deep/selftest/selftest.hpp"
#include "python/binding/parts.hpp"

namespace genbound::python {
namespace {

void raise_as(const char* name, const std::exception& error) {
  const nb::object type = nb::module_::import_("genbound._errors").attr(name);
  PyErr_SetObject(type.ptr(), to_python(error.what()).ptr());
}

/// The rest are left to nanobind, which knows std::bad_alloc.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const MachineError& error) {
    raise_as("MachineError", error);
  } catch (const deep::SelftestFailed& error) {
    raise_as("MachineError", error);
  } catch (const WriteError& error) {
    raise_as("WriteError", error);
  } catch (const std::system_error& error) {
    raise_as("MachineError", error);
  }
}

}  // namespace

void bind_errors(nb::module_& /*module*/) {
  nb::register_exception_translator(translate);
}

}  // namespace genbound::python
