#pragma once

#include <string_view>

namespace genbound {

enum class Verdict { holds, violated, inconclusive, assumptions_unmet };

std::string_view name_of(Verdict verdict);
Verdict verdict_named(std::string_view name);

}  // namespace genbound
