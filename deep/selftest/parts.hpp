#pragma once

#include "deep/selftest/selftest.hpp"

namespace genbound::deep {

/// Each operation against the reference.
void check_operations(Device& device, Precision precision, Extent extent,
                      std::vector<Check>& checks);
/// Whole steps against the reference, as a graph against eagerly, and side by side against alone.
void check_steps(Device& device, Precision precision, Extent extent, std::vector<Check>& checks);

double relative_error(const std::vector<float>& got, const std::vector<float>& expected);
/// "convolution (bf16, library)"
std::string check_name(const std::string& what, const BackendOptions& options);

}  // namespace genbound::deep
