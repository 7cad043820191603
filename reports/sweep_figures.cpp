#include "reports/sweep_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "reports/experiment_section.hpp"

namespace genbound {
namespace {

constexpr std::array marks{Series::Style::first, Series::Style::second, Series::Style::third,
                           Series::Style::reference, Series::Style::event};

/// The first setting that varies among the runs and has a marker for each value; or none.
std::string marked_setting(const Json& result, const std::vector<const Json*>& runs) {
  for (std::string name : result.at("varying")) {
    const std::size_t values = setting_values(runs, name).size();
    if (name != "seed" && values > 1 && values <= marks.size()) return name;
  }
  return "";
}

std::string pearson_text(const Json& result, const Json& group, const std::string& measure,
                         const std::string& target) {
  for (const Json& row : result.at("correlations")) {
    if (row.at("group") == group.at("name") && row.at("subset") == "all" &&
        row.at("target") == target && row.at("measure") == measure &&
        row.at("pearson").is_number()) {
      return fmt::format("r = {:.3f}", row["pearson"].get<double>());
    }
  }
  return "r is undefined";
}

Panel scatter(const Json& result, const Json& group, const std::string& measure,
              const std::string& target) {
  const std::vector<const Json*> runs = members_of(result, group);
  const std::string marked = marked_setting(result, runs);
  const std::string r = pearson_text(result, group, measure, target);
  const std::string name = group.at("name");
  Panel panel{.title = result.at("groups").size() > 1 ? fmt::format("{}: {}", name, r) : r,
              .x_label = measure_label(measure),
              .x = Panel::X::scatter};
  for (const std::string& value :
       marked.empty() ? std::vector<std::string>(1) : setting_values(runs, marked)) {
    Series series{marked.empty() || marked == "model" ? value : fmt::format("{} {}", marked, value),
                  marks.at(panel.series.size())};
    for (const Json* run : runs) {
      const double x = get_number(*run, measure);
      const double y = get_number(*run, target);
      if (!std::isfinite(x + y) || (!marked.empty() && setting_text(run->at(marked)) != value))
        continue;
      series.points.push_back({x, y, y, y});
    }
    panel.series.push_back(std::move(series));
  }
  std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
  return panel;
}

std::vector<Figure> scatters(const Json& result, const std::string& target,
                             const std::string& words, const std::vector<std::string>& measures) {
  std::vector<Panel> panels;
  for (const Json& group : result.at("groups")) {
    for (const std::string& measure : measures) {
      Panel panel = scatter(result, group, measure, target);
      if (!panel.series.empty()) panels.push_back(std::move(panel));
    }
  }
  const std::string caption = fmt::format(
      "A point for each run. Pearson's r is over the configurations' means, even where an axis is "
      "logarithmic. Scale: {}.",
      scale_text(result));
  return paginate({replace_all(target, "_", "-"), caption, words, {}, 400}, std::move(panels));
}

}  // namespace

std::string measure_label(const std::string& measure) {
  static const std::map<std::string, std::string> labels = {
      {"ref", "REF"},
      {"train_loss", "training loss"},
      {"ref_no_init", "REF without L₀"},
      {"ref_no_noise", "REF without noise"},
      {"ref_no_signal", "REF without signal"},
      {"ref_eval_init", "REF, L₀ in evaluation mode"},
      {"ref_batch_init", "REF, L₀ by batch"},
      {"ref_no_noise_eval_init", "REF without noise, L₀ in evaluation mode"},
      {"ref_no_noise_batch_init", "REF without noise, L₀ by batch"}};
  return labels.contains(measure) ? labels.at(measure) : measure;
}

std::vector<Figure> sweep_figures(const Json& result) {
  if (result.at("groups").size() > 1) {
    return scatters(result, "test_accuracy", "test accuracy", {"ref", "train_loss"});
  }
  std::vector<Figure> figures =
      scatters(result, "test_accuracy", "test accuracy",
               {"ref", "train_loss", "ref_no_noise_eval_init", "ref_no_noise_batch_init"});
  for (Figure& figure :
       scatters(result, "accuracy_gap", "training − test accuracy", {"ref", "train_loss"})) {
    figures.push_back(std::move(figure));
  }
  return figures;
}

}  // namespace genbound
