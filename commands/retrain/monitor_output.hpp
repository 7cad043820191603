#pragma once

#include "commands/retrain/loss_stream.hpp"
#include "io/json.hpp"
#include "theory/monitor.hpp"

/// What `retrain monitor` stores and prints.
namespace genbound::commands {

/// `values` has each row's, NaN where it was skipped; it is empty if no rows were kept.
/// False alarms have a chance of at most `delta`/2.
Json monitor_json(const Monitor& monitor, const LossStream& stream, std::span<const double> values,
                  double delta);

std::string monitor_text(const Json& result);

}  // namespace genbound::commands
