#pragma once

#include "check/search/prober.hpp"

namespace genbound {

/// Makes a suspect smaller and rounder while it still screens as violated. Returns the steps on
/// the way, from `suspect` to the simplest.
std::vector<Candidate> shrink(const SearchSpace& space, Prober& prober, Draws& draws,
                              const Candidate& suspect);

}  // namespace genbound
