#include "deep/sweep/runner.hpp"

#include <mutex>

#include "base/error.hpp"

namespace genbound::deep {
namespace {

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

class Runner {
 public:
  Runner(const SweepFolder& folder, const ProgressSink& progress, Tally& tally)
      : folder_(folder), progress_(progress), tally_(tally) {}

  void add(const Job& job, const Devices& devices, const DataFacts& data) {
    if (folder_.has_finished(job)) {
      ++tally_.found_done;
      return;
    }
    recording_failure(job, [&] {
      const Cost cost = cost_of(job, data);
      side_by_side(devices, 1, cost.bytes);  // so that one too large does not stop the others
      queue_.push_back({&job, cost.multiply_adds});
      total_ += cost.multiply_adds;
      most_bytes_ = std::max(most_bytes_, cost.bytes);
    });
  }

  void run(const Devices& devices, const ImageSet& images) {
    if (queue_.empty()) return;
    run_tasks(devices, images, queue_.size(), most_bytes_,
              [&](std::size_t i, const Worker& worker) {
                attempt(queue_[i], worker);
                advance(queue_[i], 1);
              });
  }

 private:
  struct Queued {
    const Job* job;
    double cost;
    double fraction = 0;
  };

  void attempt(Queued& queued, const Worker& worker) {
    const Job& job = *queued.job;
    const std::string stem = folder_.scratch(job).string();
    const FileLock lock(stem + ".lock", FileLock::IfTaken::give_up);
    if (!lock.held()) return count(tally_.taken);
    if (folder_.has_finished(job)) return count(tally_.found_done);
    recording_failure(job, [&] {
      const double started = seconds_since_1970();
      JobOutput output = run_job(job, worker, stem + ".checkpoint",
                                 [&](double fraction) { advance(queued, fraction); });
      folder_.finish(job,
                     {.device = worker.device.facts().name,
                      .precision = std::string(name_of(job.recipe().precision_on(worker.device))),
                      .started_seconds = started,
                      .finished_seconds = seconds_since_1970(),
                      .output = std::move(output)});
      count(tally_.trained);
    });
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

  void advance(Queued& queued, double fraction) {
    const std::lock_guard guard(mutex_);
    done_ += queued.cost * (fraction - queued.fraction);
    queued.fraction = fraction;
    if (progress_) progress_(fmt::format("training on {}", queued.job->dataset), done_ / total_);
  }

  const SweepFolder& folder_;
  const ProgressSink& progress_;
  Tally& tally_;
  std::vector<Queued> queue_;
  double most_bytes_ = 0;
  double total_ = 0;
  double done_ = 0;
  std::mutex mutex_;
};

}  // namespace

void run_jobs(const std::vector<Job>& jobs, const std::string& dataset, const ImageSet& images,
              const Devices& devices, const SweepFolder& folder, const ProgressSink& progress,
              Tally& tally) {
  Runner runner(folder, progress, tally);
  for (const Job& job : jobs) {
    if (job.dataset == dataset) runner.add(job, devices, facts_of(images));
  }
  runner.run(devices, images);
}

}  // namespace genbound::deep
