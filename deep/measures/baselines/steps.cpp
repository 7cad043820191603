#include <fmt/format.h>

#include <algorithm>

#include "deep/measures/ingredients.hpp"

namespace genbound::deep {
namespace {

Measure steps_until(const char* name, double threshold, const MeasureInputs& inputs) {
  const std::vector<double>& losses = inputs.epoch_losses;
  if (losses.empty()) return {name, NAN, "the losses during training are not known"};
  const auto first =
      std::find_if(losses.begin(), losses.end(), [&](double loss) { return loss < threshold; });
  if (first == losses.end())
    return {name, NAN, fmt::format("no epoch's mean loss was below {}", threshold)};
  return {name, static_cast<double>(first - losses.begin()) / inputs.batch, ""};
}

}  // namespace

std::vector<Measure> step_measures(const Ingredients& of) {
  return {steps_until("steps_1", 1, of.inputs), steps_until("steps_1_5", 1.5, of.inputs)};
}

}  // namespace genbound::deep
