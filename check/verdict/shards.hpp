#pragma once

#include "base/shard.hpp"
#include "check/verdict/journal.hpp"
#include "check/verdict/verify.hpp"

/// `verify`, split among processes.
namespace genbound {

/// Runs the trials of the shard's cells. Every shard lays out all cells and fits all constants, so
/// that each has the error budget and the limits of a whole run.
Journal verify_shard(const std::vector<Claim>& claims, const Settings& settings,
                     const Shard& shard);

/// What `verify` returns, from the journals of all shards together. It simulates only the cells
/// that extend a series.
Verification verify_from(const std::vector<Claim>& claims, const Settings& settings,
                         const Journal& journal);

}  // namespace genbound
