#pragma once

#include <string_view>

namespace genbound {

enum class LogPhase { unknown, training, held_out, both };

/// What the words of a column's name or a cell say, as in `avgValLoss`, `train/` or `val2017`.
LogPhase phase_in(std::string_view text);

}  // namespace genbound
