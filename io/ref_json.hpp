#pragma once

#include "io/json.hpp"
#include "theory/ref_complexity.hpp"

namespace genbound {

/// The four REF fields and the two final losses. `reason` stands beside any that is undefined.
Json ref_json(const RefComplexity& ref, double train_loss, const std::string& reason);

}  // namespace genbound
