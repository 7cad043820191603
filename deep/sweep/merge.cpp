#include "deep/sweep/merge.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/record.hpp"
#include "deep/sweep/folder.hpp"
#include "deep/sweep/summary.hpp"
#include "io/files.hpp"
#include "io/result_folder.hpp"

namespace genbound::deep {
namespace {

/// The time during which any training ran.
double covered_seconds(const std::set<std::pair<double, double>>& spans) {
  double total = 0;
  double reached = -infinity;
  for (const auto& [start, end] : spans) {
    total += std::max(0.0, end - std::max(start, reached));
    reached = std::max(reached, end);
  }
  return total;
}

/// Whether the folder has lost trainings since its result was written, as in a partial copy.
bool would_lose_runs(const std::filesystem::path& folder, const Json& merged) {
  const auto finished = [](const Json& of) {
    return of.value("done", 0) + of.value("diverged", 0);
  };
  return std::filesystem::exists(folder / "result.json") &&
         finished(read_result(folder)) > finished(merged);
}

class Merger {
 public:
  Merger(const SweepFolder& folder, const Plan& plan) : folder_(folder), plan_(plan) {}

  Json result() {
    Json runs = Json::array();
    std::map<std::string, std::size_t> counts{
        {"done", 0}, {"diverged", 0}, {"failed", 0}, {"missing", 0}};
    for (const Parameters& settings : plan_.design.configurations) {
      runs.push_back(run_of(settings));
      ++counts[runs.back().at("status")];
    }
    Json result = plan_.head;
    result["run_id"] = plan_.id();
    result["elapsed_seconds"] = covered_seconds(spans_);
    result["trained_on"] = devices_;
    for (const auto& [name, facts] : plan_.data) {
      result["datasets"][name] = {{"train_images", facts.train},
                                  {"test_images", facts.test},
                                  {"fingerprint", fmt::format("{:016x}", facts.fingerprint)}};
    }
    result["configurations"] = runs.size();
    result["trainings"] = keys_.size();
    for (const auto& [status, count] : counts) result[status] = count;
    result["complete"] = counts["failed"] + counts["missing"] == 0;
    result["warnings"] = warnings(counts);
    result["settings"] = names_of(plan_.design.configurations.at(0));
    result["varying"] = varying_settings(plan_.design);
    result["runs"] = runs;
    result.update(plan_.online ? online_cells(plan_, runs)
                               : correlations_of(plan_, runs, baselines_));
    return result;
  }

 private:
  Json run_of(const Parameters& settings) {
    Json run = to_json(settings);
    const std::vector<Job> needs = needs_of(plan_, settings);
    const auto* online = std::get_if<OnlineTraining>(&needs[0].work);
    if (online != nullptr) {
      run["micro-batch"] = *online->micro_batches.begin();
      // What the parts leave over may fill more micro-batches, which are then not counted.
      if (settings.count("parts") == 0) run["parts"] = online->sizes(run["micro-batch"]).size() - 1;
    }
    std::vector<Json> found;
    std::string failure;
    for (const Job& need : needs) {
      keys_.insert(need.key);
      const Json record = folder_.finished(need);
      if (record.is_null()) {
        lacking_.insert(need.key);
        if (failure.empty()) failure = folder_.failure(need);
        continue;
      }
      spans_.emplace(record.at("started_seconds"), record.at("finished_seconds"));
      devices_.insert(fmt::format("{} in {}", record.at("device").get<std::string>(),
                                  record.at("precision").get<std::string>()));
      found.push_back(record.at("result"));
    }
    if (found.size() < needs.size()) {
      run["status"] = failure.empty() ? "missing" : "failed";
      if (!failure.empty()) run["failure"] = failure;
      if (first_failure_.empty()) first_failure_ = failure;
    } else if (online != nullptr) {
      run.update(online_record(found[0].at(run["micro-batch"].dump()), run["parts"]));
    } else {
      run.update(ref_record(settings, found));
    }
    return run;
  }

  /// With each baseline as a field of its own.
  Json ref_record(const Parameters& settings, const std::vector<Json>& found) {
    std::vector<History> histories(found.size());
    std::transform(found.begin(), found.end(), histories.begin(), history_of);
    Json record = record_of(configuration_of(settings), histories);
    const Json measures = record.at("measures");
    record.erase("measures");
    for (const auto& item : measures.items()) {
      record[item.key()] = item.value();
      if (!item.key().ends_with("_reason") &&
          std::find(baselines_.begin(), baselines_.end(), item.key()) == baselines_.end()) {
        baselines_.push_back(item.key());
      }
    }
    return record;
  }

  std::vector<std::string> warnings(const std::map<std::string, std::size_t>& counts) const {
    std::vector<std::string> all;
    const std::string runs = counted(plan_.design.configurations.size(), "run");
    if (counts.at("missing") > 0) {
      all.push_back(fmt::format(
          "missing: {} of {}, for want of {} of {}. Wait for the other shards or processes, copy "
          "their folders here, or run the sweep again",
          counts.at("missing"), runs, lacking_.size(), counted(keys_.size(), "training")));
    }
    if (counts.at("failed") > 0) {
      all.push_back(
          fmt::format("failed: {} of {}, which the sweep tries again when it is next run. "
                      "The first cause: {}",
                      counts.at("failed"), runs, first_failure_));
    }
    if (counts.at("diverged") > 0) {
      all.push_back(fmt::format("diverged: {} of {}", counts.at("diverged"), runs));
    }
    return all;
  }

  const SweepFolder& folder_;
  const Plan& plan_;
  std::set<std::string> keys_;
  std::set<std::string> lacking_;
  std::set<std::string> devices_;
  std::set<std::pair<double, double>> spans_;
  std::vector<std::string> baselines_;
  std::string first_failure_;
};

}  // namespace

bool merge_sweep(const std::filesystem::path& path, const std::function<void()>& then) {
  if (!SweepFolder(path).plan()) return false;
  const FileLock held = SweepFolder(path).lock();
  // Opened again, to see all that finished before the lock was taken.
  const SweepFolder folder(path);
  try {
    const Plan plan = folder.plan().value();
    const Json result = Merger(folder, plan).result();
    if (!would_lose_runs(path, result)) write_atomically(path / "result.json", json_text(result));
  } catch (const Json::exception& error) {
    fail("{}: a file in trainings/ is damaged: {}", path.string(), error.what());
  }
  then();
  return true;
}

}  // namespace genbound::deep
