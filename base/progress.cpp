#include "base/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/text.hpp"

namespace genbound {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

ProgressLine::ProgressLine() : terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  clear();
}

void ProgressLine::clear() {
  if (drawn_) std::fputs(clear_line, stderr);
  drawn_ = false;
}

ProgressSink ProgressLine::sink() {
  return [this](const std::string& stage, double fraction) { show(stage, fraction); };
}

void ProgressLine::show(const std::string& stage, double fraction) {
  if (stage != stage_) {
    stage_ = stage;
    first_fraction_ = fraction;
    in_stage_ = {};
  }
  if (since_shown_.seconds() < (terminal_ ? 0.25 : 5) || fraction <= first_fraction_) return;
  since_shown_ = {};
  const double left =
      in_stage_.seconds() * std::max(1 - fraction, 0.0) / (fraction - first_fraction_);
  const std::string line =
      fmt::format("{}{}: {:.0f}%, about {} left{}", terminal_ ? clear_line : "", stage,
                  100 * fraction, duration_text(left), terminal_ ? "" : "\n");
  std::fputs(line.c_str(), stderr);  // that nobody reads it must not stop the work
  drawn_ = terminal_;
}

}  // namespace genbound
