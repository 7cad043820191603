#include "commands/ref_output.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace genbound::commands {

Json curve_json(const Curve& curve) {
  constexpr std::size_t most_points = 300;
  const std::size_t stride = curve.steps.size() / most_points + 1;
  Json json{{"steps", Json::array()}, {"losses", Json::array()}};
  for (std::size_t i = 0; i < curve.steps.size(); ++i) {
    if (std::isnan(curve.losses[i]) || (i % stride != 0 && i + 1 != curve.steps.size())) continue;
    json["steps"].push_back(json_number(curve.steps[i]));
    json["losses"].push_back(curve.losses[i]);
  }
  return json;
}

std::string with_interval(double value, Interval interval) {
  if (!std::isfinite(interval.lo)) return brief(value);
  return fmt::format("{} ({} to {})", brief(value), brief(interval.lo), brief(interval.hi));
}

std::string describe_ref(const RefComplexity& ref, std::optional<bool> memorised,
                         std::string_view if_loss_rose) {
  const bool whole = !std::isnan(ref.ref);
  const double value = whole ? ref.ref : ref.no_init;
  if (!std::isfinite(value))
    return "REF is undefined: the loss on random labels reaches 0, so they were memorised.";
  std::string text =
      whole ? fmt::format(
                  "REF is {}: training leaves {}% of the loss on the real labels, and {}% on "
                  "random ones.",
                  with_interval(value, ref.ref_interval), brief(100 * ref.no_noise),
                  brief(100 / ref.no_signal))
            : fmt::format(
                  "ref_no_init is {}: the final loss on the real labels over that on random ones.",
                  with_interval(value, ref.no_init_interval));
  if (ref.no_noise > 1)
    return fmt::format("{} The loss rose in training, so this says nothing; {}.", text,
                       if_loss_rose);
  if (memorised.value_or(ref.noise_is_memorised())) {
    return text +
           " The random labels were memorised, so this is a ratio of vanishing numbers and says "
           "little; train less.";
  }
  text += value < 0.9 ? " The model fits these labels better than noise; lower is better."
                      : " The model fits these labels hardly better than noise, if at all.";
  return text + " REF compares trainings on one data set; it does not estimate the test error.";
}

}  // namespace genbound::commands
