#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/content.hpp"
#include "reports/experiment_section.hpp"
#include "reports/html.hpp"
#include "reports/sweep_figures.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::escape;
using html::tag;
using html::text;
using Rows = std::vector<std::vector<std::string>>;

std::string signed_text(const Json& value) {
  if (!value.is_number()) return "–";
  return replace_all(fmt::format("{:.3f}", value.get<double>()), "-", "−");
}

/// With its interval under it; the reason for a dash is its tooltip.
std::string score(const Json& row, const std::string& key) {
  if (!row.at(key).is_number())
    return fmt::format(R"(<span title="{}">–</span>)", text(row, key + "_reason"));
  const Json& ends = row.at(key + "_interval");
  if (ends.at(0).is_null()) return signed_text(row[key]);
  return tag("span",
             fmt::format("{}<small>{} to {}</small>", signed_text(row[key]),
                         signed_text(ends.at(0)), signed_text(ends.at(1))),
             "number");
}

/// The correlations with one target in one subset of the runs, by measure and then by group. Those
/// for the kind of L₀ that every run used are left out, for they repeat REF's.
std::vector<std::vector<const Json*>> lines_of(const Json& result, const std::string& target,
                                               const std::string& subset) {
  const Json& varying = result.at("varying");
  const bool one_kind = std::find(varying.begin(), varying.end(), "initial-loss") == varying.end();
  const std::string repeated =
      fmt::format("_{}_init", text(result.at("runs").at(0), "initial-loss"));
  std::vector<std::vector<const Json*>> lines;
  std::map<std::string, std::size_t> places;
  for (const Json& row : result.at("correlations")) {
    const std::string measure = row.at("measure");
    if (row.at("target") != target || row.at("subset") != subset) continue;
    if (one_kind && measure.ends_with(repeated)) continue;
    const auto [place, is_new] = places.emplace(measure, lines.size());
    if (is_new) lines.emplace_back();
    lines[place->second].push_back(&row);
  }
  return lines;
}

std::string label_of(const Json& row) {
  return escape(measure_label(row.at("measure")));
}

std::string one_group_table(const std::vector<std::vector<const Json*>>& lines) {
  Rows rows{
      {"measure", "n", "Pearson", "the paper", "given the training loss", "Spearman", "Kendall"}};
  bool any_paper = false;
  for (const auto& line : lines) {
    const Json& row = *line.at(0);
    any_paper = any_paper || row.contains("paper_pearson");
    rows.push_back({label_of(row), text(row, "n"), score(row, "pearson"),
                    row.contains("paper_pearson")
                        ? tag("span", signed_text(row["paper_pearson"]), "paper")
                        : "",
                    score(row, "partial"), score(row, "spearman"), score(row, "kendall")});
  }
  if (!any_paper) {
    for (auto& row : rows) row.erase(row.begin() + 3);
  }
  return html::table(rows);
}

std::string groups_table(const std::vector<std::vector<const Json*>>& lines) {
  Rows rows{{"Pearson"}};
  std::vector<std::string> given_loss{"REF, given the training loss"};
  for (const Json* ref : lines.at(0)) {
    rows[0].push_back(fmt::format("{}<small>n = {}</small>", text(*ref, "group"), text(*ref, "n")));
    given_loss.push_back(score(*ref, "partial"));
  }
  for (const auto& line : lines) {
    rows.push_back({label_of(*line.at(0))});
    for (std::size_t g = 0; g < line.size(); ++g) {
      const Json& row = *line[g];
      std::string cell = score(row, "pearson");
      if (row.at("n") != lines[0].at(g)->at("n"))
        cell += fmt::format("<small>n = {}</small>", text(row, "n"));
      if (row.contains("paper_pearson")) {
        cell += tag("small", fmt::format("paper {}", signed_text(row["paper_pearson"])), "paper");
      }
      rows.back().push_back(cell);
    }
    if (line[0]->at("measure") == "train_loss") rows.push_back(given_loss);
  }
  return html::table(rows);
}

std::string correlation_tables(const Json& result, const std::string& target) {
  const auto table = result.at("groups").size() == 1 ? one_group_table : groups_table;
  std::size_t left_out = 0;
  std::size_t kept = 0;
  for (const Json& run : result.at("runs")) {
    left_out += get_number(run, "test_accuracy") < get_number(result, "least_accuracy") ? 1 : 0;
    kept += get_number(run, "test_accuracy") >= get_number(result, "least_accuracy") ? 1 : 0;
  }
  const std::string least = brief(get_number(result, "least_accuracy"));
  const std::string all = table(lines_of(result, target, "all"));
  if (kept == 0) {
    return all +
           tag("p",
               fmt::format(
                   "No run reaches {} test accuracy, so the REF paper's authors would keep none.",
                   least),
               "quiet");
  }
  if (left_out == 0)
    return all + tag("p", fmt::format("No run's test accuracy is under {}.", least), "quiet");
  return all +
         tag("details",
             tag("summary",
                 fmt::format("Without the {} under {} test accuracy, as the REF paper's authors do",
                             counted(left_out, "run"), least)) +
                 table(lines_of(result, target, "accurate")));
}

std::string groups_section(const Json& result) {
  Rows rows{{"group", "runs done", "mean test accuracy", "mean training loss",
             "mean loss on random labels", "memorised them"}};
  std::size_t memorised = 0;
  for (const Json& group : result.at("groups")) {
    const Json& paper = group.at("paper");
    std::string name = text(group, "name");
    if (paper.contains("group") && paper["group"] != group["name"]) {
      name += tag("small", fmt::format("beside the paper's {}", text(paper, "group")), "paper");
    }
    std::string loss = html::estimate(group, "mean_train_loss");
    if (paper.contains("mean_train_loss"))
      loss += tag("small", fmt::format("paper {}", text(paper, "mean_train_loss")), "paper");
    rows.push_back({name, text(group, "done"), html::estimate(group, "mean_test_accuracy"), loss,
                    html::estimate(group, "mean_noise_loss"), text(group, "noise_memorised")});
    memorised += group.at("noise_memorised").get<std::size_t>();
  }
  const std::string warning = memorised == 0 ? ""
                                             : tag("p",
                                                   "Where the runs on random labels memorised "
                                                   "them, REF is a ratio of two vanishing numbers.",
                                                   "notice vacuous");
  return html::table(rows) + warning;
}

std::string sweep_page(const Json& result, const std::vector<std::string>& figures) {
  const char* method =
      "Each of the n points is a configuration's mean over its seeds. Under each score is its 95% "
      "bootstrap interval, from resampling whole configurations; with fewer than about ten it is "
      "too narrow. “Given the training loss” is the partial correlation: near 0, the measure adds "
      "nothing to that loss along a straight line. L₀ is the loss before training, taken in "
      "evaluation mode or with each batch's statistics. correlations.csv has every score.";
  const bool few = figures.size() <= 2;
  return html::page(
      text(result, "title"),
      experiment_opening(result) + groups_section(result) + (few ? join(figures, "") : "") +
          tag("h2", "Correlation with test accuracy") + tag("p", method, "quiet") +
          correlation_tables(result, "test_accuracy") +
          tag("h2", "Correlation with the gap, training less test accuracy") +
          correlation_tables(result, "accuracy_gap") +
          (few ? "" : tag("h2", "Each group") + join(figures, "")) +
          experiment_closing(
              result, {"train_loss", "noise_loss", "ref", "train_accuracy", "test_accuracy"}));
}

}  // namespace

ReportContent sweep_report(const Json& result) {
  return {
      {{"runs.csv", runs_csv(result.at("runs"))},
       {"correlations.csv", scalars_csv(result.at("correlations"))}},
      sweep_figures(result),
      [&result](const std::vector<std::string>& figures) { return sweep_page(result, figures); }};
}

}  // namespace genbound
