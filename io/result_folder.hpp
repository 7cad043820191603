#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/json.hpp"

namespace genbound {

/// The version of result.json that this release writes, and the newest that it reads.
inline constexpr int result_format = 1;

/// Refuses, before the work starts, a folder that cannot be written or that holds another run.
/// `run_id` stands for everything that decides a run's numbers. An empty path means a new folder
/// under results/.
void check_result_folder(const std::filesystem::path& requested, const std::string& run_id);

/// For a run that stores files before its result: from now on, other runs are refused the folder.
void claim_result_folder(const std::filesystem::path& folder, const std::string& run_id);

/// The first of these files that the folder has without a result, and so is the user's; or empty.
std::string foreign_table(const std::filesystem::path& folder,
                          const std::vector<std::string>& tables);

/// Writes result.json and returns its folder. That is a new one inside the requested folder if a
/// different run has reached it meanwhile, or if one of the run's `tables` would replace a user's.
std::filesystem::path write_result(const std::filesystem::path& requested, const Json& result,
                                   const std::vector<std::string>& tables = {});

Json read_result(const std::filesystem::path& folder);

}  // namespace genbound
