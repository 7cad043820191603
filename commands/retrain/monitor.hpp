#pragma once

#include "commands/inputs.hpp"
#include "commands/retrain/loss_stream.hpp"
#include "theory/monitor.hpp"

namespace genbound::commands {

struct MonitorRequest : RunRequest {
  /// "-" is standard input.
  Text file;
  /// With either of these one model is watched; with neither, two.
  std::optional<double> baseline;
  Text reference;
  Text column;
  Text deployed;
  Text candidate;
  Text label;
  bool correct = false;
  bool skip_missing = false;
  Text test;
  double margin = 0;
  double min = 0;
  double max = 1;
  double delta = 0.05;
  Count restart_every;
  bool alarm_only = false;
  Reading reading;

  Options options();
  LossStream stream() const;
  Monitor monitor(const LossStream& watched) const;
};

struct MonitorResult {
  Output output;
  Monitor monitor;
};

MonitorResult execute(const MonitorRequest& request, const Context& context);
Command monitor_command();

}  // namespace genbound::commands
