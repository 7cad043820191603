#include "reports/experiment_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "reports/html.hpp"

namespace genbound {
namespace {

using html::escape;
using html::tag;
using html::text;

std::vector<const Json*> all_runs(const Json& result) {
  std::vector<const Json*> runs;
  for (const Json& run : result.at("runs")) runs.push_back(&run);
  return runs;
}

std::string listed(const Json& texts) {
  return escape(join(texts.get<std::vector<std::string>>(), "; "));
}

}  // namespace

std::string setting_text(const Json& value) {
  return value.is_number() ? exact_text(value.get<double>()) : value.get<std::string>();
}

std::vector<std::string> setting_values(const std::vector<const Json*>& runs,
                                        const std::string& name) {
  std::set<Json> distinct;
  for (const Json* run : runs) distinct.insert(run->at(name));
  std::vector<std::string> values(distinct.size());
  std::transform(distinct.begin(), distinct.end(), values.begin(), setting_text);
  // Shorter names first, so that resnet8 comes before resnet20.
  if (distinct.begin()->is_string()) {
    std::stable_sort(values.begin(), values.end(), [](const std::string& a, const std::string& b) {
      return a.size() < b.size();
    });
  }
  return values;
}

std::vector<const Json*> members_of(const Json& result, const Json& part) {
  std::vector<const Json*> runs;
  for (const std::size_t member : part.at("members")) runs.push_back(&result.at("runs").at(member));
  return runs;
}

std::string scale_text(const Json& result) {
  const std::vector<const Json*> runs = all_runs(result);
  const auto range = [&](const std::function<double(const Json&)>& value, const char* noun) {
    double lo = value(*runs.at(0));
    double hi = lo;
    for (const Json* run : runs) {
      lo = std::min(lo, value(*run));
      hi = std::max(hi, value(*run));
    }
    const std::string most = counted(static_cast<std::size_t>(hi), noun);
    return lo == hi ? most : fmt::format("{} to {}", brief(lo), most);
  };
  const auto images = [&](const Json& run) -> double {
    const std::string dataset = run.at("dataset");
    return run.at("train-size") > 0 ? run["train-size"]
                                    : result.at("datasets").at(dataset).at("train_images");
  };
  std::vector<std::string> parts{
      fmt::format("{} on {}", join(setting_values(runs, "model"), ", "),
                  join(setting_values(runs, "dataset"), " and ")),
      range(images, "training image"),
      range([](const Json& run) -> double { return run.at("epochs"); }, "epoch"),
      fmt::format("augmentation {}", join(setting_values(runs, "augment"), " and ")),
      counted(setting_values(runs, "seed").size(), "seed")};
  if (runs[0]->value("test-size", 0) > 0) {
    parts.push_back(
        range([](const Json& run) -> double { return run.at("test-size"); }, "test image"));
  }
  if (runs[0]->contains("noise-repeats")) {
    parts.push_back(
        range([](const Json& run) -> double { return run.at("noise-repeats"); }, "noise run"));
  }
  return join(parts, "; ");
}

std::string experiment_opening(const Json& result) {
  std::string markup;
  for (const Json& warning : result.at("warnings")) {
    markup +=
        tag("p", fmt::format("Runs {}.", escape(warning.get<std::string>())), "notice vacuous");
  }
  std::vector<std::string> lines{fmt::format("<b>This run:</b> {}; {}.",
                                             counted(result.at("runs").size(), "run"),
                                             escape(scale_text(result)))};
  if (!result.at("overrides").empty()) {
    lines.push_back(
        fmt::format("<b>Set on the command line:</b> {}.", listed(result["overrides"])));
  }
  const Json& paper = result.at("paper");
  if (!text(paper, "scale").empty()) {
    const std::string source = text(paper, "source");
    lines.push_back(
        fmt::format("<b>{}:</b> {}.", source.empty() ? "The paper" : source, text(paper, "scale")));
  }
  markup += tag("p", join(lines, "<br>"), "notice");
  return text(result, "note").empty() ? markup : markup + tag("p", text(result, "note"));
}

std::string experiment_closing(const Json& result, const std::vector<std::string>& fields) {
  const std::vector<std::string> varying = result.at("varying");
  std::vector<std::vector<std::string>> rows(1);
  for (const std::string& name : varying) rows[0].push_back(escape(name));
  rows[0].emplace_back("status");
  rows[0].insert(rows[0].end(), fields.begin(), fields.end());
  for (const Json& run : result.at("runs")) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const std::string& name : varying) row.push_back(escape(setting_text(run.at(name))));
    row.push_back(text(run, "status") +
                  (run.contains("failure") ? tag("small", text(run, "failure")) : ""));
    for (const std::string& field : fields) {
      const double value = get_number(run, field);
      row.push_back(std::isnan(value) ? "–" : brief(value));
    }
  }
  std::vector<std::string> fixed;
  for (const std::string name : result.at("settings")) {
    const std::vector<std::string> values = setting_values(all_runs(result), name);
    if (values.size() == 1 && !values[0].empty())
      fixed.push_back(escape(fmt::format("{}={}", name, values[0])));
  }
  return tag("h2", "The runs") +
         tag("details", tag("summary", "Each run; runs.csv has more columns") + html::table(rows)) +
         tag("p",
             fmt::format(
                 "In all of them: {}. Trained on: {}.", join(fixed, ", "),
                 result.at("trained_on").empty() ? "nothing yet" : listed(result["trained_on"])),
             "quiet") +
         html::about_run(result);
}

}  // namespace genbound
