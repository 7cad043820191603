#pragma once

#include <map>
#include <vector>

#include "check/verdict/finding.hpp"

namespace genbound {

/// All that a comparison shows to others after a look.
struct Standing {
  Finding finding;
  std::vector<Estimate> gauges;
  Estimate bound;
  bool wants_trials = false;
};

/// What each look found, by the name of its study, cell, comparison and look. With it, a study can
/// be gone through again without a trial.
using Journal = std::map<std::string, Standing>;

/// One line that reads back bit for bit.
std::string standing_text(Standing standing);
/// Empty if the text is damaged.
std::optional<Standing> parse_standing(const std::string& text);

}  // namespace genbound
