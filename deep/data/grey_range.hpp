#pragma once

#include "deep/data/picture.hpp"

namespace genbound::deep {

/// The values that the 16-bit pictures among these use, if they use only a part of their range, as
/// those of a 12-bit camera do. If there are any, a note says what is lost.
GreyRange choose_grey_range(const std::vector<std::filesystem::path>& files, int channels,
                            std::vector<std::string>& notes);

}  // namespace genbound::deep
