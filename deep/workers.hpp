#pragma once

#include <functional>

#include "deep/backend.hpp"
#include "deep/data/image_set.hpp"

namespace genbound::deep {

/// A data set's pixels on a device, shared by all its trainings.
struct ResidentImages {
  ResidentImages(Device& device, const ImageSet& images);

  const ImageSet& set;
  std::unique_ptr<Backend> owner;
  const std::uint8_t* train;
  const std::uint8_t* test;
};

/// Where a task runs.
struct Worker {
  Device& device;
  const ResidentImages& images;
  Kernels kernels = Kernels::fastest;
  /// Call it between epochs: the task takes over the cores of those that have ended. May be empty.
  std::function<void()> share_cores;
};

/// How many tasks of this size run at once, over all the devices. Throws MachineError if not one
/// fits.
std::size_t side_by_side(const Devices& devices, std::size_t tasks, double bytes_each);

/// Calls `task(i, worker)` for i < tasks, in order of i, on as many threads as `side_by_side`
/// gives. After an exception no task starts, and the first is rethrown.
void run_tasks(const Devices& devices, const ImageSet& images, std::size_t tasks, double bytes_each,
               const std::function<void(std::size_t, const Worker&)>& task);

}  // namespace genbound::deep
