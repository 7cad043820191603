#pragma once

#include "cli/run.hpp"
#include "deep/data/image_set.hpp"
#include "deep/recipe.hpp"

/// What the `deep` commands share.
namespace genbound::cli {

/// An option for each of these parameters of `deep train`, or for all; never for `seed`.
std::vector<Option> train_options(const std::vector<std::string>& names = {});
/// Those of them that were given, and the seed if it was.
Parameters train_settings(const Arguments& arguments);

Option images_option();
/// From --data. What was passed over goes to standard error, and the content into the run's
/// identity.
deep::ImageSet load_image_set(const std::string& dataset, const Arguments& arguments, Run& run);
/// A result's `data`.
Json images_json(const deep::ImageSet& images, std::size_t train_size);

Option device_option();
/// Those of --device, self-tested if they are new. Says on standard error which and why, and sets
/// the result's `device`.
deep::Devices open_devices(const Arguments& arguments, Run& run);

}  // namespace genbound::cli
