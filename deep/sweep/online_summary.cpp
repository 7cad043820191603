#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "deep/sweep/summary.hpp"
#include "theory/hoeffding.hpp"
#include "theory/moments.hpp"

namespace genbound::deep {
namespace {

/// Corollary 1's δ, for each of the two models.
constexpr double delta = 0.05;

/// G = |R_old − R_new| − |R̂_old − R̂_new|, with the test set's mean standing in for R. An error
/// and an accuracy have the same differences.
double g_of(const Json& old, const Json& next, const std::string& score) {
  const auto change = [&](const char* split) {
    const std::string field = fmt::format("{}_{}", split, score);
    return std::abs(get_number(old, field) - get_number(next, field));
  };
  return change("noisy_test") - change("train");
}

/// Corollary 1's right side, for a loss in [0, 1].
double bound_of(const Json& old, const Json& next) {
  return hoeffding::deviation(old.at("images"), delta) +
         hoeffding::deviation(next.at("images"), delta);
}

/// The mean and, from two values on, the sample's standard deviation.
void put_mean(Json& object, const std::string& key, std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  const Moments moments = Moments::of(values);
  put_number(object, key, values.empty() ? undefined : moments.mean, "no run has one");
  put_number(object, key + "_sd", std::sqrt(moments.variance()), "it needs two seeds");
}

Json means_of(const std::vector<Json>& objects, std::initializer_list<const char*> fields) {
  Json means = Json::object();
  for (const char* field : fields) {
    std::vector<double> values;
    values.reserve(objects.size());
    for (const Json& object : objects) values.push_back(get_number(object, field));
    put_mean(means, field, values);
  }
  return means;
}

/// The paper's row that has this run's value for each setting that it names.
Json papers_row(const Plan& plan, const Json& run) {
  for (const Json& row : plan.head.at("paper").at("rows")) {
    const auto agrees = [&](const Setting& setting) {
      return !row.contains(setting.name) || row[setting.name] == run.at(setting.name);
    };
    const Parameters& settings = plan.design.configurations.at(0);
    if (std::all_of(settings.begin(), settings.end(), agrees)) return row;
  }
  return Json::object();
}

}  // namespace

Json online_record(Json steps, std::size_t parts) {
  while (steps.size() > parts + 1) steps.erase(steps.size() - 1);
  double most = -infinity;
  double most_by_loss = -infinity;
  std::size_t above = 0;
  for (std::size_t t = 1; t < steps.size(); ++t) {
    const double g = g_of(steps[t - 1], steps[t], "accuracy");
    const double by_loss = g_of(steps[t - 1], steps[t], "loss");
    const double bound = bound_of(steps[t - 1], steps[t]);
    put_number(steps[t], "g_zero_one", g, "an accuracy is undefined");
    put_number(steps[t], "g_loss", by_loss, "a loss is not finite");
    steps[t]["bound"] = bound;
    most = std::max(most, g);
    most_by_loss = std::max(most_by_loss, by_loss);
    above += g >= bound ? 1 : 0;
  }
  const bool done = steps.size() == parts + 1;
  const std::string reason = fmt::format("the training diverged in step {}", steps.size());
  Json record{{"status", done ? "done" : "diverged"}};
  const auto put = [&](const std::string& key, const std::function<double()>& value) {
    put_number(record, key, done ? value() : undefined, done ? "a loss is not finite" : reason);
  };
  put("first_test_accuracy", [&] { return get_number(steps.front(), "test_accuracy"); });
  for (const char* field : {"train_loss", "train_accuracy", "test_loss", "test_accuracy"}) {
    put(field, [&] { return get_number(steps.back(), field); });
  }
  put("g_zero_one_max", [&] { return most; });
  put("g_loss_max", [&] { return most_by_loss; });
  put("steps_above_bound", [&] { return static_cast<double>(above); });
  put("g_zero_one_overall", [&] { return g_of(steps.front(), steps.back(), "accuracy"); });
  put("g_loss_overall", [&] { return g_of(steps.front(), steps.back(), "loss"); });
  put("bound_overall", [&] { return bound_of(steps.front(), steps.back()); });
  record["steps"] = std::move(steps);
  return record;
}

Json online_cells(const Plan& plan, const Json& runs) {
  std::vector<std::size_t> everything(runs.size());
  std::iota(everything.begin(), everything.end(), 0);
  Json cells = Json::array();
  for (const std::vector<std::size_t>& members : by_seed(plan.design, everything)) {
    std::vector<Json> done;
    for (const std::size_t member : members) {
      if (runs[member].at("status") == "done") done.push_back(runs[member]);
    }
    if (done.empty()) continue;
    Json cell{{"members", members},
              {"seeds", done.size()},
              {"micro-batch", done[0].at("micro-batch")},
              {"parts", done[0].at("parts")},
              {"paper", papers_row(plan, done[0])}};
    cell.update(means_of(done, {"first_test_accuracy", "test_accuracy", "g_zero_one_max",
                                "g_loss_max", "g_zero_one_overall", "steps_above_bound"}));
    for (std::size_t t = 0; t < done[0].at("steps").size(); ++t) {
      std::vector<Json> steps;
      steps.reserve(done.size());
      for (const Json& run : done) steps.push_back(run.at("steps").at(t));
      Json step{{"images", steps[0].at("images")}};
      step.update(means_of(steps, {"test_accuracy"}));
      if (t > 0) {
        step.update(means_of(steps, {"g_zero_one", "g_loss"}));
        step["bound"] = steps[0].at("bound");
      }
      cell["steps"].push_back(step);
    }
    cells.push_back(cell);
  }
  return {{"delta", delta}, {"cells", cells}};
}

}  // namespace genbound::deep
