#pragma once

#include "io/json.hpp"
#include "measure/scoring/scoring.hpp"

namespace genbound {

/// Sets `key`, and its interval and reasons beside it.
void put_score(Json& json, const std::string& key, const Score& score);

/// Adds a measure to the result of `correlate`, which has its `axes` already.
void put_measure(Json& body, const std::string& name, const MeasureScores& scores);

}  // namespace genbound
