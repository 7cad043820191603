#pragma once

#include "commands/run.hpp"
#include "deep/data/image_set.hpp"
#include "deep/recipe.hpp"

/// What the `deep` commands share.
namespace genbound::commands {

Option device_option(Text& device);

/// A request to run networks on images.
struct ImagesRequest : RunRequest {
  /// Those of `deep::train_parameters` that are given, but for the seed.
  Parameters settings;
  Text data;
  Text device;

  /// The settings and the seed, checked.
  Parameters train_settings() const;

 protected:
  /// An option for each of these settings, or for all.
  Options setting_options(const Texts& names = {});
  /// --data and --device.
  Options place_options();
};

/// What was passed over is a warning, and the content goes into the run's identity.
deep::ImageSet load_image_set(const std::string& dataset, const ImagesRequest& request, Run& run);
/// A result's `data`.
Json images_json(const deep::ImageSet& images, std::size_t train_size);

/// The request's, self-tested if they are new. Warns which and why, and sets the result's `device`.
deep::Devices open_devices(const ImagesRequest& request, Run& run);

}  // namespace genbound::commands
