#include "deep/data/grey_range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/text.hpp"
#include "base/threads.hpp"

namespace genbound::deep {
namespace {

/// `up_to` counts the values up to each one. A share of them is left out at either end.
GreyRange range_without(const std::vector<std::uint64_t>& up_to, double share) {
  const auto outside = static_cast<std::uint64_t>(share * static_cast<double>(up_to.back()));
  const auto first_over = [&](std::uint64_t count) {
    return static_cast<int>(std::upper_bound(up_to.begin(), up_to.end(), count) - up_to.begin());
  };
  return {first_over(outside), first_over(up_to.back() - outside - 1)};
}

}  // namespace

GreyRange choose_grey_range(const std::vector<std::filesystem::path>& files, int channels,
                            std::vector<std::string>& notes) {
  const GreyRange whole;
  std::vector<std::uint64_t> counts(whole.levels());
  std::size_t deep = 0;
  std::mutex counting;
  parallel_for(files.size(), [&](std::size_t i) {
    const std::vector<std::uint16_t> values = deep_values(files[i], channels);
    const std::lock_guard lock(counting);
    deep += values.empty() ? 0 : 1;
    for (const std::uint16_t value : values) ++counts[value];
  });
  if (deep == 0) return whole;
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const GreyRange used = range_without(counts, 0);
  // A few hot pixels must not flatten all the others.
  const GreyRange bulk = range_without(counts, 0.001);
  const bool clipped =
      used.levels() > 256 && bulk.levels() > 1 && 8 * bulk.levels() < used.levels();
  const GreyRange range = clipped ? bulk : used;
  // Among 8-bit pictures, a few stretched ones would stand out.
  if (2 * deep <= files.size() || range.levels() == 1 || 2 * range.levels() > whole.levels()) {
    notes.push_back(fmt::format("cut {}, with values from {} to {}, to the upper 8 bits",
                                counted(deep, "16-bit training image"), used.black, used.white));
    return whole;
  }
  notes.push_back(
      fmt::format("the values of 16-bit images from {} to {} are spread over 8 bits; {}",
                  range.black, range.white,
                  clipped ? "finer steps are lost, and so are the outer 0.1% at each end"
                  : range.levels() > 256 ? "finer steps are lost"
                                         : "the training images lose nothing"));
  return range;
}

}  // namespace genbound::deep
