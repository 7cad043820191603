#pragma once

#include "io/json.hpp"
#include "measure/curve.hpp"
#include "theory/ref_complexity.hpp"

/// What both forms of `genbound ref` print.
namespace genbound::cli {

/// The four REF fields and the two final losses. `reason` stands beside any that is undefined.
Json ref_json(const RefComplexity& ref, double train_loss, const std::string& reason);
/// At most a few hundred of its points.
Json curve_json(const Curve& curve);

/// "0.64 (0.63 to 0.65)"
std::string with_interval(double value, Interval interval);
/// What the value means, with a warning if the noise was memorised.
std::string describe_ref(const RefComplexity& ref);

}  // namespace genbound::cli
