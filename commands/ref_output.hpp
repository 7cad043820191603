#pragma once

#include <optional>

#include "io/ref_json.hpp"
#include "measure/curve.hpp"

/// What the commands that compute REF print.
namespace genbound::commands {

/// At most a few hundred of its points.
Json curve_json(const Curve& curve);

/// "0.64 (0.63 to 0.65)"
std::string with_interval(double value, Interval interval);
/// What the value means, with a warning if the noise was memorised. `if_loss_rose` is advice.
std::string describe_ref(const RefComplexity& ref, std::optional<bool> memorised = std::nullopt,
                         std::string_view if_loss_rose = "try a lower learning rate");

}  // namespace genbound::commands
