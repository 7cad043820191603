#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "deep/data/places.hpp"
#include "deep/selftest/parts.hpp"
#include "io/files.hpp"

namespace genbound::deep {
namespace {

/// Empty if the user has no cache.
std::filesystem::path pass_file(const std::string& software) {
  try {
    return cache_folder() / "selftests" / fmt::format("{:016x}", stable_hash(software));
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace

double relative_error(const std::vector<float>& got, const std::vector<float>& expected) {
  double apart = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    apart += std::pow(static_cast<double>(got.at(i)) - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  return apart == 0 ? 0 : std::sqrt(apart / size);
}

std::string check_name(const std::string& what, const BackendOptions& options) {
  constexpr std::array kernels = {"", ", library", ", plain"};
  return fmt::format("{} ({}{})", what, name_of(options.precision),
                     kernels.at(static_cast<std::size_t>(options.kernels)));
}

std::vector<Check> selftest(Device& device, Extent extent) {
  std::vector<Check> checks;
  const DeviceFacts facts = device.facts();
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    if (precision == Precision::bf16 && facts.kind == "cuda" && !facts.has_bf16) continue;
    check_operations(device, precision, extent, checks);
    check_steps(device, precision, extent, checks);
  }
  return checks;
}

void test_new_gpus(const DeviceChoice& choice, const std::function<void(const std::string&)>& say) {
  for (std::size_t ordinal = 0; const auto& device : choice.devices) {
    const DeviceFacts facts = device->facts();
    if (facts.kind != "cuda") continue;
    const std::string software = fmt::format("genbound {} ({}) on GPU {}: {}, {}\n", version(),
                                             choice.build, ordinal++, facts.name, facts.software);
    const std::filesystem::path file = pass_file(software);
    if (present(file)) continue;
    say(fmt::format("testing {}, which is new to this genbound", facts.name));
    for (const Check& check : selftest(*device, Extent::brief)) {
      if (check.passed()) continue;
      fail<SelftestFailed>(
          "{} failed its self-test: {} is off by {}. Nothing was trained; see `genbound deep "
          "selftest --device cuda`, or use --device cpu",
          facts.name, check.name, brief(check.error));
    }
    try {
      if (!file.empty()) write_atomically(file, software);
    } catch (const std::runtime_error&) {
      say(fmt::format("it passed, but {} cannot be written, so it will be tested again",
                      file.string()));
    }
  }
}

}  // namespace genbound::deep
