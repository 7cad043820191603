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

/// The 16-bit pictures among some files.
struct DeepPictures {
  std::size_t count = 0;
  std::size_t others = 0;
  std::vector<std::uint64_t> up_to = std::vector<std::uint64_t>(GreyRange().levels());
};

DeepPictures deep_pictures(const std::vector<std::filesystem::path>& files, int channels) {
  DeepPictures found;
  std::mutex counting;
  parallel_for(files.size(), [&](std::size_t i) {
    const std::vector<std::uint16_t> values = deep_values(files[i], channels);
    const std::lock_guard lock(counting);
    ++(values.empty() ? found.others : found.count);
    for (const std::uint16_t value : values) ++found.up_to[value];
  });
  std::partial_sum(found.up_to.begin(), found.up_to.end(), found.up_to.begin());
  return found;
}

std::string cut_note(const DeepPictures& pictures, std::string_view kind) {
  const GreyRange used = range_without(pictures.up_to, 0);
  return fmt::format("cut {}, with values from {} to {}, to the upper 8 bits",
                     counted(pictures.count, kind), used.black, used.white);
}

GreyRange range_for_training(const DeepPictures& train, std::vector<std::string>& notes) {
  const GreyRange whole;
  if (train.count == 0) return whole;
  const GreyRange used = range_without(train.up_to, 0);
  // A few hot pixels must not flatten all the others.
  const GreyRange bulk = range_without(train.up_to, 0.001);
  const bool clipped =
      used.levels() > 256 && bulk.levels() > 1 && 8 * bulk.levels() < used.levels();
  const GreyRange range = clipped ? bulk : used;
  // Among 8-bit pictures, a few stretched ones would stand out.
  if (train.count <= train.others || range.levels() == 1 || 2 * range.levels() > whole.levels()) {
    notes.push_back(cut_note(train, "16-bit training image"));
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

void note_test_losses(const DeepPictures& test, GreyRange range, std::vector<std::string>& notes) {
  if (range.levels() == GreyRange().levels()) {
    if (test.count > 0) notes.push_back(cut_note(test, "16-bit test image"));
    return;
  }
  const GreyRange used = test.count > 0 ? range_without(test.up_to, 0) : range;
  if (used.black < range.black || used.white > range.white) {
    notes.push_back(fmt::format("the test images' values, from {} to {}, are clipped to that range",
                                used.black, used.white));
  }
  if (test.others > 0) {
    notes.push_back(fmt::format("left {} unspread, unlike the training images",
                                counted(test.others, "8-bit test image")));
  }
}

}  // namespace

GreyRange choose_grey_range(const std::vector<std::filesystem::path>& train,
                            const std::vector<std::filesystem::path>& test, int channels,
                            std::vector<std::string>& notes) {
  const GreyRange range = range_for_training(deep_pictures(train, channels), notes);
  note_test_losses(deep_pictures(test, channels), range, notes);
  return range;
}

}  // namespace genbound::deep
