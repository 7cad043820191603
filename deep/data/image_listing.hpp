#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace genbound::deep {

using Paths = std::vector<std::filesystem::path>;
/// The image files of each class, by its name.
using Classes = std::map<std::string, Paths>;

struct Listing {
  Classes train;
  /// Empty if no folder has labelled test images.
  Classes test;
  Paths passed_over;
  /// Which folders were taken for what.
  std::vector<std::string> notes;
};

/// Tells the folders of splits from those of classes, and lists their images.
Listing list_images(const std::filesystem::path& root);

}  // namespace genbound::deep
