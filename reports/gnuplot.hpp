#pragma once

#include <filesystem>

#include "reports/figure.hpp"

namespace genbound {

inline constexpr std::string_view gnuplot_advice =
    "install gnuplot (on Debian: sudo apt-get install gnuplot-nox)";

/// Writes each figure's data and script into `folder`, and has gnuplot draw them there.
/// Returns why some could not be drawn, or an empty string.
std::string draw_figures(const std::vector<Figure>& figures, const std::filesystem::path& folder);

}  // namespace genbound
