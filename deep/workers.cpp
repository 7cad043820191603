#include "deep/workers.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "base/cancel.hpp"
#include "base/error.hpp"
#include "base/threads.hpp"

namespace genbound::deep {
namespace {

/// A card's queues of work: more streams than this only wait on each other.
constexpr std::size_t streams_on_a_gpu = 8;
/// For each training: cuDNN's workspace, at its largest, and the libraries' handles.
constexpr double library_bytes_on_a_gpu = 3e8;

/// The device of each thread that runs tasks; the devices take turns.
std::vector<std::size_t> seats(const Devices& devices, std::size_t tasks, double bytes_each) {
  const auto needed_on = [&](const DeviceFacts& facts) {
    return facts.kind == "cpu" ? std::max(bytes_each, 1.0) : bytes_each + library_bytes_on_a_gpu;
  };
  std::vector<std::pair<std::size_t, std::size_t>> turns;
  for (std::size_t d = 0; d < devices.size(); ++d) {
    const DeviceFacts facts = devices[d]->facts();
    const std::size_t most = facts.kind == "cpu" ? thread_count() : streams_on_a_gpu;
    const auto fit = static_cast<std::size_t>(0.9 * facts.free_bytes / needed_on(facts));
    for (std::size_t turn = 0; turn < std::min(most, fit); ++turn) turns.emplace_back(turn, d);
  }
  if (turns.empty()) {
    const DeviceFacts facts = devices.at(0)->facts();
    fail<MachineError>(
        "a training needs about {:.1f} GB, and {} has {:.1f} GB free; use a smaller batch or model",
        needed_on(facts) / 1e9, facts.name, facts.free_bytes / 1e9);
  }
  std::sort(turns.begin(), turns.end());
  std::vector<std::size_t> taken;
  for (std::size_t s = 0; s < std::min(tasks, turns.size()); ++s) taken.push_back(turns[s].second);
  return taken;
}

const std::uint8_t* resident(Backend& backend, const Images& images) {
  auto* pixels = backend.array<std::uint8_t>(images.pixels.size() + 1);
  backend.put(pixels, images.pixels);
  backend.get(pixels, 1);  // other backends read them, so the upload must have ended
  return pixels;
}

}  // namespace

ResidentImages::ResidentImages(Device& device, const ImageSet& images)
    : set(images), train(images.train.pixels.data()), test(images.test.pixels.data()) {
  if (device.facts().kind == "cpu") return;
  owner = device.open({});
  train = resident(*owner, images.train);
  test = resident(*owner, images.test);
}

std::size_t side_by_side(const Devices& devices, std::size_t tasks, double bytes_each) {
  return seats(devices, tasks, bytes_each).size();
}

void run_tasks(const Devices& devices, const ImageSet& images, std::size_t tasks, double bytes_each,
               const std::function<void(std::size_t, const Worker&)>& task) {
  const std::vector<std::size_t> device_of = seats(devices, tasks, bytes_each);
  std::vector<std::unique_ptr<ResidentImages>> residents(devices.size());
  for (const std::size_t d : device_of) {
    if (!residents[d]) residents[d] = std::make_unique<ResidentImages>(*devices[d], images);
  }

  const int cores = thread_count();
  std::atomic<int> working = static_cast<int>(device_of.size());
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::mutex recording;
  const CancelScope::Question is_cancelled = CancelScope::current();
  const auto work = [&](std::size_t d) {
    const CancelScope on_behalf(is_cancelled);
    const Worker worker{.device = *devices[d], .images = *residents[d], .share_cores = [&] {
                          set_thread_count(std::max(1, cores / working));
                        }};
    try {
      for (std::size_t i = next++; i < tasks; i = next++) {
        worker.share_cores();
        task(i, worker);
      }
    } catch (...) {
      next = tasks;
      const std::lock_guard lock(recording);
      if (!failure) failure = std::current_exception();
    }
    --working;
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(device_of.size());
    for (const std::size_t d : device_of) threads.emplace_back(work, d);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace genbound::deep
