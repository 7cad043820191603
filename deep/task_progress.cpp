#include "deep/task_progress.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace genbound::deep {

TaskProgress::TaskProgress(std::string stage, std::vector<double> costs, ProgressSink sink)
    : stage_(std::move(stage)),
      costs_(std::move(costs)),
      sink_(std::move(sink)),
      reached_(costs_.size()),
      total_(std::accumulate(costs_.begin(), costs_.end(), 0.0)) {}

void TaskProgress::reach(std::size_t task, double fraction) {
  if (!sink_) return;
  const std::lock_guard guard(mutex_);
  if (const std::optional<double> before = std::exchange(reached_.at(task), fraction)) {
    done_ += costs_[task] * (fraction - *before);
  } else {
    found_ += costs_[task] * fraction;
  }
  if (!first_shown_) first_shown_ = found_ / total_;
  const double to_do = total_ - found_;
  const double share = to_do > 0 ? std::min(done_ / to_do, 1.0) : 1;
  sink_(stage_, *first_shown_ + (1 - *first_shown_) * share);
}

}  // namespace genbound::deep
