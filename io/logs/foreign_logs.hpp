#pragma once

#include <filesystem>
#include <string>

/// Logs that are not read. Each is an InputError that says how to convert it.
namespace genbound {

/// TensorBoard's event files and their folders, and the run files of Weights & Biases.
void refuse_binary_log(const std::filesystem::path& path);

/// Whether the text has a loss's name and then its value, as in "loss: 0.3".
bool names_a_loss_value(std::string_view text);

/// What a training prints. Returns if the text does not look like that.
void refuse_printed_log(std::string_view text, const std::string& source);

}  // namespace genbound
