#include "cli/deep.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "deep/selftest/selftest.hpp"

namespace genbound::cli {

std::vector<Option> train_options(const std::vector<std::string>& names) {
  std::vector<Option> options;
  for (const ParameterSpec& spec : deep::train_parameters()) {
    if (spec.name == "seed" ||
        (!names.empty() && std::count(names.begin(), names.end(), spec.name) == 0))
      continue;
    options.push_back(option_of(spec));
  }
  return options;
}

Parameters train_settings(const Arguments& arguments) {
  Parameters given;
  for (const ParameterSpec& spec : deep::train_parameters()) {
    const std::string flag = fmt::format("--{}", spec.name);
    if (!arguments.has(flag)) continue;
    if (std::holds_alternative<double>(spec.fallback)) {
      given.set(spec.name, arguments.number(flag, 0, spec.domain));
    } else {
      given.set(spec.name, spec.domain.choices.empty()
                               ? arguments.text(flag)
                               : arguments.choice(flag, spec.domain.choices));
    }
    deep::check_train_parameter(spec.name, given.back().value);
  }
  return given;
}

Option images_option() {
  return {"--data", "DIR",
          "The data set's folder or archive (default: where it is installed or fetched)"};
}

deep::ImageSet load_image_set(const std::string& dataset, const Arguments& arguments, Run& run) {
  deep::ImageSet images = deep::load_images(dataset, arguments.text("--data"));
  for (const std::string& note : images.notes) warn(note);
  run.add_input(images.fingerprint);
  return images;
}

Json images_json(const deep::ImageSet& images, std::size_t train_size) {
  Json json{{"name", images.name},
            {"train_size", train_size},
            {"test_size", images.test.count()},
            {"classes", images.classes}};
  if (!images.class_names.empty()) json["class_names"] = images.class_names;
  if (!images.notes.empty()) json["notes"] = images.notes;
  return json;
}

Option device_option() {
  return {"--device", "auto|cpu|cuda", "auto takes the GPUs if there are any (default auto)"};
}

deep::Devices open_devices(const Arguments& arguments, Run& run) {
  const deep::DeviceChoice choice =
      deep::choose_devices(arguments.choice("--device", {"auto", "cpu", "cuda"}));
  const deep::DeviceFacts facts = choice.devices.front()->facts();
  if (arguments.text("--device") != "cpu")
    warn(fmt::format("using {} ({}): {}", facts.kind, facts.name, choice.reason));
  deep::test_new_gpus(choice, warn);
  run.result()["device"] = {{"kind", facts.kind},
                            {"name", facts.name},
                            {"count", choice.devices.size()},
                            {"software", facts.software},
                            {"reason", choice.reason}};
  return choice.devices;
}

}  // namespace genbound::cli
