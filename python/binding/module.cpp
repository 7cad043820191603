#include <pthread.h>

#include "base/machine.hpp"
#include "python/binding/parts.hpp"

NB_MODULE(_core, module) {
  using namespace genbound::python;
  // A user's Monitor may well be alive when Python ends.
  nb::set_leak_warnings(false);
  module.attr("version") = to_python(genbound::version());
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(end_calls_of_other_threads));
  pthread_atfork(nullptr, nullptr, forget_calls_of_other_threads);
  bind_errors(module);
  bind_commands(module);
  bind_results(module);
  bind_monitor(module);
  bind_networks(module);
  bind_learners(module);
}
