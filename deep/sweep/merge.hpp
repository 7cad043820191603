#pragma once

#include <filesystem>
#include <functional>

namespace genbound::deep {

/// Rewrites a sweep's result.json from its folder alone, which may be several copied
/// together. What is missing or has failed is said in the result's `warnings`. False, with nothing
/// written, if this is no sweep's folder. `then` runs before any other process may merge.
bool merge_sweep(const std::filesystem::path& path, const std::function<void()>& then);

}  // namespace genbound::deep
