#include "deep/measures/registry.hpp"

namespace genbound::deep {

// Each is defined in its file in baselines/.
// NOLINTBEGIN(readability-redundant-declaration): in a unity build
Baseline norm_measures;
Baseline margin_measures;
Baseline spectral_measures;
Baseline path_measures;
Baseline pac_bayes_measures;
Baseline step_measures;
// NOLINTEND(readability-redundant-declaration)

const std::vector<Baseline*>& registered_baselines() {
  static const std::vector<Baseline*> all = {
      norm_measures, margin_measures,    spectral_measures,
      path_measures, pac_bayes_measures, step_measures,
  };
  return all;
}

}  // namespace genbound::deep
