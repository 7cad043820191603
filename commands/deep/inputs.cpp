#include "commands/deep/inputs.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/selftest/selftest.hpp"

namespace genbound::commands {

Option device_option(Text& device) {
  return {"--device", "auto|cpu|cuda", "auto takes the GPUs if there are any (default auto)",
          &device};
}

Options ImagesRequest::setting_options(const Texts& names) {
  Options options;
  for (const ParameterSpec& spec : deep::train_parameters()) {
    const bool wanted = names.empty() || std::count(names.begin(), names.end(), spec.name) > 0;
    if (wanted && spec.name != "seed") options.push_back(option_of(spec, settings));
  }
  return options;
}

Options ImagesRequest::place_options() {
  return {{"--data", "DIR",
           "The data set's folder or archive (default: where it is installed or fetched)", &data},
          device_option(device)};
}

Parameters ImagesRequest::train_settings() const {
  Parameters given = settings;
  if (seed) given.set("seed", static_cast<double>(*seed));
  for (const auto& [name, value] : given) deep::check_train_parameter(name, value);
  return given;
}

deep::ImageSet load_image_set(const std::string& dataset, const ImagesRequest& request, Run& run) {
  deep::ImageSet images = deep::load_images(dataset, request.data.value_or(""));
  for (const std::string& note : images.notes) run.context().warn(note);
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

deep::Devices open_devices(const ImagesRequest& request, Run& run) {
  const deep::DeviceChoice choice = deep::choose_devices(request.device.value_or("auto"));
  const deep::DeviceFacts facts = choice.devices.front()->facts();
  if (request.device != "cpu")
    run.context().warn(fmt::format("using {} ({}): {}", facts.kind, facts.name, choice.reason));
  deep::test_new_gpus(choice, run.context().warn);
  run.result()["device"] = {{"kind", facts.kind},
                            {"name", facts.name},
                            {"count", choice.devices.size()},
                            {"software", facts.software},
                            {"reason", choice.reason}};
  return choice.devices;
}

}  // namespace genbound::commands
