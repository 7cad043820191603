#include "cli/verify_settings.hpp"

#include "cli/inputs.hpp"

namespace genbound::cli {

Settings verify_settings(const Arguments& arguments) {
  Settings settings{.seed = arguments.seed(),
                    .alpha = alpha_of(arguments),
                    .assignments = arguments.list("--set")};
  if (arguments.choice("--preset", {"quick", "full"}) == "full") settings.preset = Preset::full;
  if (arguments.has("--max-trials")) {
    const auto first = static_cast<double>(settings.schedule.first_look);
    settings.schedule.max_trials = static_cast<std::uint64_t>(
        arguments.number("--max-trials", 0, Domain::counts(first, 1e12)));
    settings.work_limit = infinity;
  }
  return settings;
}

}  // namespace genbound::cli
