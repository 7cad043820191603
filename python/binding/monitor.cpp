#include "commands/retrain/monitor.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "python/binding/parts.hpp"

namespace genbound::python {
namespace {

using Losses = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// `retrain monitor --alarm-only`, fed by its caller.
struct LiveMonitor {
  explicit LiveMonitor(const commands::MonitorRequest& request)
      : stream(request.stream()), monitor(request.monitor(stream)) {}

  /// Takes all of the rows, or none. For one model, `candidate` is `loss` again.
  void update(const Losses& loss, const Losses& candidate) {
    if (loss.size() != candidate.size())
      fail("there are {} losses, but {} of the candidate", loss.size(), candidate.size());
    for (std::size_t i = 0; i < loss.size(); ++i) check(loss(i), candidate(i), i);
    for (std::size_t i = 0; i < loss.size(); ++i)
      std::isnan(loss(i)) ? monitor.skip()
                          : monitor.add(stream.in_unit_range(loss(i), candidate(i)));
  }

  void check(double loss, double candidate, std::size_t place) const {
    const std::uint64_t row = monitor.rows() + place + 1;
    if (std::isnan(loss) != std::isnan(candidate))
      fail("row {}: one model's loss is missing, but the other's is not", row);
    if (std::isnan(loss) && !stream.skips_missing)
      fail("row {}: the loss is missing; if its label has not arrived, add --skip-missing", row);
    for (const double value : {loss, candidate}) {
      if (std::isnan(value) || stream.range.contains(value)) continue;
      fail("row {}: {} is outside [{}, {}]; give the loss's limits with --min and --max", row,
           exact_text(value), exact_text(stream.range.lo), exact_text(stream.range.hi));
    }
  }

  commands::LossStream stream;
  Monitor monitor;
};

}  // namespace

void bind_monitor(nb::module_& module) {
  using Self = const LiveMonitor&;
  nb::class_<LiveMonitor>(module, "Monitor")
      .def("__init__",
           [](LiveMonitor* self, nb::handle pairs) {
             new (self)
                 LiveMonitor(commands::from_words(commands::MonitorRequest(), arguments_of(pairs)));
           })
      .def("update", &LiveMonitor::update)
      .def("state", [](Self self) { return self.monitor.state(); })
      .def("resume",
           [](LiveMonitor& self, const std::vector<double>& state) { self.monitor.resume(state); })
      .def("rows", [](Self self) { return self.monitor.rows(); })
      .def("mean", [](Self self) { return self.stream.in_loss_units(self.monitor.mean()); })
      .def("log_wealth", [](Self self) { return self.monitor.log_wealth(); })
      .def("threshold", [](Self self) { return self.monitor.threshold(); })
      .def("alarm_row", [](Self self) { return self.monitor.alarm_row(); })
      .def("change_row", [](Self self) { return self.monitor.change_row(); });
}

}  // namespace genbound::python
