#include "deep/sweep/runner.hpp"

#include <mutex>

#include "base/error.hpp"
#include "deep/task_progress.hpp"

namespace genbound::deep {
namespace {

/// Of a job's time, for the progress shown.
constexpr double share_of_measuring = 0.1;

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

class Runner {
 public:
  Runner(const SweepFolder& folder, bool keeps_weights, Tally& tally)
      : folder_(folder), keeps_weights_(keeps_weights), tally_(tally) {}

  void add(const Job& job, const Devices& devices, const DataFacts& data) {
    const bool finished = folder_.has_finished(job);
    recording_failure(job, [&] {
      if (finished && !folder_.can_add_measures(job)) return count(tally_.found_done);
      const Cost cost = cost_of(job, data);
      side_by_side(devices, 1, cost.bytes);  // so that one too large does not stop the others
      queue_.push_back(&job);
      costs_.push_back(cost.multiply_adds * (finished ? share_of_measuring : 1));
      most_bytes_ = std::max(most_bytes_, cost.bytes);
    });
  }

  void run(const Devices& devices, const ImageSet& images, const ProgressSink& sink) {
    if (queue_.empty()) return;
    TaskProgress progress(fmt::format("training on {}", queue_.front()->dataset), costs_, sink);
    run_tasks(devices, images, queue_.size(), most_bytes_,
              [&](std::size_t i, const Worker& worker) {
                attempt(*queue_[i], worker, [&](double fraction) { progress.reach(i, fraction); });
                progress.reach(i, 1);
              });
  }

 private:
  void attempt(const Job& job, const Worker& worker, const std::function<void(double)>& reach) {
    const FileLock lock(folder_.scratch(job).concat(".lock"), FileLock::IfTaken::give_up);
    if (!lock.held()) return count(tally_.taken);
    const bool finished = folder_.has_finished(job);
    recording_failure(job, [&] {
      if (!finished) train(job, worker, reach);
      // Even now, if its checkpoint had passed a stop under a shorter list of measures.
      const bool adds = folder_.can_add_measures(job);
      if (adds && finished) reach(0);
      if (adds) folder_.add_measures(job, worker);
      count(!finished ? tally_.trained : adds ? tally_.measured : tally_.found_done);
    });
  }

  void train(const Job& job, const Worker& worker, const std::function<void(double)>& reach) {
    const double started = seconds_since_1970();
    JobOutput output =
        run_job(job, worker, folder_.scratch(job).concat(".checkpoint"), reach,
                keeps_weights_ ? folder_.weights_stem(job) : std::filesystem::path());
    folder_.finish(job,
                   {.device = worker.device.facts().name,
                    .precision = std::string(name_of(job.recipe().precision_on(worker.device))),
                    .started_seconds = started,
                    .finished_seconds = seconds_since_1970(),
                    .output = std::move(output)});
  }

  void recording_failure(const Job& job, const std::function<void()>& action) {
    try {
      action();
    } catch (const WriteError&) {
      throw;  // the next job would fare no better
    } catch (const std::exception& error) {
      const std::string cause =
          dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
      folder_.note_failure(job, cause);
      const std::lock_guard guard(mutex_);
      tally_.failures.push_back(fmt::format("{} failed: {}", job.label, cause));
      if (!tally_.first_failure) tally_.first_failure = std::current_exception();
    }
  }

  void count(std::size_t& counter) {
    const std::lock_guard guard(mutex_);
    ++counter;
  }

  const SweepFolder& folder_;
  bool keeps_weights_;
  Tally& tally_;
  std::vector<const Job*> queue_;
  std::vector<double> costs_;
  double most_bytes_ = 0;
  std::mutex mutex_;
};

}  // namespace

void run_jobs(const std::vector<Job>& jobs, const std::string& dataset, const ImageSet& images,
              const Devices& devices, const SweepFolder& folder, bool keeps_weights,
              const ProgressSink& progress, Tally& tally) {
  Runner runner(folder, keeps_weights, tally);
  for (const Job& job : jobs) {
    if (job.dataset == dataset) runner.add(job, devices, facts_of(images));
  }
  runner.run(devices, images, progress);
}

}  // namespace genbound::deep
