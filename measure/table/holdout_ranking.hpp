#pragma once

#include "measure/table/table_ref.hpp"

namespace genbound {

/// How well REF, and the training loss, order the candidates as the holdout does.
struct HoldoutRanking {
  /// Those with a finite REF and holdout error.
  std::size_t candidates;
  /// On the holdout, of the candidate with the lowest REF; from 1.
  std::size_t place_of_best;
  double ref_kendall;
  double train_loss_kendall;
};

/// Empty without a holdout, or two such candidates.
std::optional<HoldoutRanking> holdout_ranking(const TableRef& result);

}  // namespace genbound
