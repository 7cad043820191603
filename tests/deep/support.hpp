#pragma once

#include <filesystem>

#include "deep/architecture.hpp"

/// Data and weights from formulas, which tests/deep/golden.py computes too.
namespace genbound::test {

/// 32×32 colour images in ten classes, as CIFAR-10 is normalised. Image i is of class i mod 10, and
/// shows that class's coarse pattern under noise, so a small network learns it in a few epochs.
deep::ImageSet synthetic_images(std::size_t train, std::size_t test);

/// As CIFAR-10's binary files, for `--dataset cifar10 --data FOLDER`.
void write_cifar10(const std::filesystem::path& folder, const deep::ImageSet& images);

/// Of about the usual size, but with no bias, scale or running statistic at its trivial value.
deep::Weights synthetic_weights(const deep::Architecture& architecture, std::uint64_t variant = 0);

}  // namespace genbound::test
