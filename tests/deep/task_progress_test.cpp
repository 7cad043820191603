#include "deep/task_progress.hpp"

#include "tests/support.hpp"

namespace genbound::test {
namespace {

/// What is shown after each report of a task and its fraction.
std::vector<double> progress_shown(const std::vector<double>& costs,
                                   const std::vector<std::pair<std::size_t, double>>& reports) {
  std::vector<double> shown;
  deep::TaskProgress progress(
      "training", costs, [&](const std::string&, double fraction) { shown.push_back(fraction); });
  for (const auto& [task, fraction] : reports) progress.reach(task, fraction);
  return shown;
}

}  // namespace

TEST_CASE("Tasks that start afresh count by their costs", "[deep]") {
  CHECK(progress_shown({3, 1}, {{0, 0}, {1, 0}, {1, 1}, {0, 0.5}, {0, 1}}) ==
        std::vector<double>{0, 0, 0.25, 0.625, 1});
}

TEST_CASE("What a checkpoint held does not shorten the time left", "[deep]") {
  // Each has 2 of its 8 epochs to go, so each epoch is a quarter of the way from 6/16 to the end.
  CHECK(progress_shown({8, 8}, {{0, 0.75}, {1, 0.75}, {0, 0.875}, {1, 0.875}, {0, 1}, {1, 1}}) ==
        std::vector<double>{0.375, 0.375, 0.53125, 0.6875, 0.84375, 1});
  // One that was finished, or that another process has taken, is no work either.
  CHECK(progress_shown({1, 5}, {{0, 0}, {1, 1}, {0, 0.5}}) == std::vector<double>{0, 0, 0.5});
  CHECK(progress_shown({1, 1}, {{0, 1}, {1, 1}}) == std::vector<double>{0.5, 1});
}

}  // namespace genbound::test
