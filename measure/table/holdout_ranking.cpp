#include "measure/table/holdout_ranking.hpp"

#include <algorithm>

#include "theory/correlation.hpp"

namespace genbound {

std::optional<HoldoutRanking> holdout_ranking(const TableRef& result) {
  std::vector<double> ref;
  std::vector<double> train;
  std::vector<double> test;
  for (const CandidateRef& candidate : result.candidates) {
    if (!std::isfinite(candidate.ref.ref + candidate.test_error)) continue;
    ref.push_back(candidate.ref.ref);
    train.push_back(candidate.real.losses.back());
    test.push_back(candidate.test_error);
  }
  if (test.size() < 2) return std::nullopt;
  const auto better =
      std::count_if(test.begin(), test.end(), [&](double error) { return error < test[0]; });
  return HoldoutRanking{test.size(), static_cast<std::size_t>(better) + 1, kendall(ref, test),
                        kendall(train, test)};
}

}  // namespace genbound
