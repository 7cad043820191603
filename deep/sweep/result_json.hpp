#pragma once

#include "deep/sweep/result.hpp"

namespace genbound::deep {

/// A sweep's result.json.
Json sweep_json(const Plan& plan, const SweepResult& result);

}  // namespace genbound::deep
