#include <algorithm>
#include <numeric>

#include "deep/learner.hpp"
#include "deep/random.hpp"
#include "deep/sweep/runner.hpp"
#include "deep/weights.hpp"

namespace genbound::deep {
namespace {

constexpr double seconds_measured = 0.7;
/// A processor gains little from a larger step, and would take long over it.
constexpr double most_multiply_adds_in_a_cpu_step = 2e9;

ImageSet made_up_images(const DataFacts& data, std::size_t count) {
  ImageSet images{.name = "made-up images",
                  .shape = data.shape,
                  .classes = data.classes,
                  .mean = {0.5F, 0.5F, 0.5F},
                  .deviation = {0.25F, 0.25F, 0.25F}};
  Random random(1, Purpose::random_labels);
  images.train.pixels.resize(count * data.shape.size());
  for (std::uint8_t& pixel : images.train.pixels) pixel = static_cast<std::uint8_t>(random.bits());
  images.train.labels.resize(count);
  for (std::int32_t& label : images.train.labels) {
    label = static_cast<std::int32_t>(random.below(static_cast<std::size_t>(data.classes)));
  }
  return images;
}

/// The multiply-adds a second of as many copies of the job as would run at once.
double measured_speed(const Job& job, const DataFacts& data, const Devices& devices,
                      std::size_t jobs) {
  Recipe recipe = job.recipe();
  const Architecture architecture =
      make_architecture(recipe.model, recipe.width, data.shape, data.classes);
  const bool cpu = devices.at(0)->facts().kind == "cpu";
  const double largest =
      cpu ? most_multiply_adds_in_a_cpu_step / architecture.multiply_adds() : 1e4;
  recipe.batch = static_cast<int>(std::min<double>(recipe.batch, std::max(largest, 2.0)));
  recipe.train_size = 0;
  recipe.lr = 1e-6;  // numbers that overflow or vanish would change the speed
  const std::size_t count = static_cast<std::size_t>(recipe.batch) * (cpu ? 1 : 8);
  const double bytes = Learner::bytes_needed(architecture, recipe);
  std::vector<double> speeds(side_by_side(devices, jobs, bytes));
  run_tasks(devices, made_up_images(data, count), speeds.size(), bytes,
            [&](std::size_t i, const Worker& worker) {
              Learner learner(worker, architecture, recipe);
              learner.set_weights(initial_weights(architecture, 1));
              learner.train_epoch(first_examples(count), 0);
              const Stopwatch clock;
              double images = 0;
              while (clock.seconds() < seconds_measured) {
                learner.train_epoch(first_examples(count), 0);
                images += static_cast<double>(count);
              }
              speeds[i] = images * architecture.multiply_adds() / clock.seconds();
            });
  return std::accumulate(speeds.begin(), speeds.end(), 0.0);
}

}  // namespace

double estimate_seconds(const std::vector<Job>& jobs, const Plan& plan, const Devices& devices) {
  if (jobs.empty()) return 0;
  std::vector<double> work_so_far;
  double work = 0;
  for (const Job& job : jobs) {
    work += cost_of(job, plan.data.at(job.dataset)).multiply_adds;
    work_so_far.push_back(work);
  }
  // The job in the middle of the work stands for them all.
  const auto middle = std::lower_bound(work_so_far.begin(), work_so_far.end(), work / 2);
  const Job& typical = jobs[static_cast<std::size_t>(middle - work_so_far.begin())];
  return work / measured_speed(typical, plan.data.at(typical.dataset), devices, jobs.size());
}

}  // namespace genbound::deep
