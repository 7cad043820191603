#pragma once

#include "sim/function/function.hpp"

namespace genbound {

/// What a few batches at one setting tell of a function. No verdict counts their trials.
struct FirstBatches {
  std::vector<Quantity> quantities;
  /// Of their values. Two functions may have one text, as closures do.
  std::uint64_t fingerprint = 0;
};

/// It is an InputError if the trials are plainly not independent. That happens to independent ones
/// with a chance under 2e-9 for each quantity.
FirstBatches first_batches(const TrialFunction& function, const Parameters& at);

/// Nothing is known of a function's arithmetic, so this is on trust.
double relative_rounding_in(Returned::Type type);

}  // namespace genbound
