#pragma once

#include <filesystem>
#include <string>

#include "io/json.hpp"

namespace genbound {

/// The version of result.json that this release writes, and the newest that it reads.
inline constexpr int result_format = 1;

/// Refuses, before the work starts, a folder that cannot be written or that holds another run.
/// `run_id` stands for everything that decides a run's numbers. An empty path means a new folder
/// under results/.
void check_result_folder(const std::filesystem::path& requested, const std::string& run_id);

/// Writes result.json and returns its folder. If a different run has reached the requested folder
/// meanwhile, that is a new folder inside it.
std::filesystem::path write_result(const std::filesystem::path& requested, const Json& result);

Json read_result(const std::filesystem::path& folder);

}  // namespace genbound
