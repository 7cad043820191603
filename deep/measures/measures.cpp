#include "deep/measures/measures.hpp"
namespace genbound::deep {
std::vector<Measure> baseline_measures(Learner& /*learner*/, const MeasureInputs& /*inputs*/) {
  return {};
}
}  // namespace genbound::deep
