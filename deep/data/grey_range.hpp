#pragma once

#include "deep/data/picture.hpp"

namespace genbound::deep {

/// The values that the 16-bit training pictures use, if they use only a part of their range, as
/// those of a 12-bit camera do. Notes say what is lost, of them and of the test pictures.
GreyRange choose_grey_range(const std::vector<std::filesystem::path>& train,
                            const std::vector<std::filesystem::path>& test, int channels,
                            std::vector<std::string>& notes);

}  // namespace genbound::deep
