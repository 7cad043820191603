#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.hpp"

namespace genbound::deep {

/// The progress of tasks that run side by side, and may each start from a checkpoint. After its
/// first report it rises only with work that is done now, so its pace tells the time left.
class TaskProgress {
 public:
  /// The costs may be in any one unit.
  TaskProgress(std::string stage, std::vector<double> costs, ProgressSink sink);

  /// The task has come this far. Its first report says where it starts. For any thread.
  void reach(std::size_t task, double fraction);

 private:
  std::string stage_;
  std::vector<double> costs_;
  ProgressSink sink_;
  std::vector<std::optional<double>> reached_;
  double total_;
  /// What the tasks had behind them at their starts, and what they have added since.
  double found_ = 0;
  double done_ = 0;
  std::optional<double> first_shown_;
  std::mutex mutex_;
};

}  // namespace genbound::deep
