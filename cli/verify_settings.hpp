#pragma once

#include "check/verdict/settings.hpp"
#include "cli/arguments.hpp"

namespace genbound::cli {

Settings verify_settings(const Arguments& arguments);

/// Calls `work` with settings that show its progress on standard error.
template <class Work>
auto with_progress(Settings settings, Work work) {
  ProgressLine progress;
  settings.progress = progress.sink();
  return work(settings);
}

}  // namespace genbound::cli
