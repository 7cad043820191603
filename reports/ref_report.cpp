#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/content.hpp"
#include "reports/html.hpp"
#include "reports/loss_curves.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::tag;
using html::text;

std::vector<Figure> figures_of(const Json& result) {
  const std::string unit = result.at("time_unit");
  std::vector<Panel> panels;
  if (result.contains("logs")) panels.push_back(curves_panel(result.at("curves"), "", unit));
  for (const Json& candidate : result.value("candidates", Json::array())) {
    if (!candidate.at("diverged"))
      panels.push_back(curves_panel(candidate.at("curves"), candidate.at("name"), unit));
  }
  return fitting_figures(std::move(panels));
}

std::string table_of(const Json& records, const std::vector<std::string>& keys) {
  std::vector<std::vector<std::string>> rows(records.size() + 1);
  for (const std::string& key : keys) {
    if (!records.at(0).contains(key)) continue;
    rows[0].push_back(key);
    for (std::size_t r = 0; r < records.size(); ++r) {
      const bool words = records[r].at(key).is_string();
      rows[r + 1].push_back(words ? text(records[r], key) : html::estimate(records[r], key));
    }
  }
  return html::table(rows, "named");
}

std::string ref_page(const Json& result, const std::vector<std::string>& figures) {
  std::string body = tag("p", text(result, "finding"), "notice");
  if (result.contains("ranking")) body += tag("p", text(result["ranking"], "finding"));
  if (result.contains("logs")) {
    body += table_of(Json::array({result}), {"ref", "ref_no_init", "ref_no_noise", "ref_no_signal",
                                             "train_loss", "noise_loss"}) +
            tag("h2", "What was read") +
            table_of(result["logs"], {"labels", "file", "column", "first_step", "last_step", "step",
                                      "averaged", "initial_loss", "final_loss"});
    for (const Json& log : result["logs"]) {
      for (const std::string note : log.value("notes", Json::array()))
        body += tag("p", fmt::format("{}: {}.", text(log, "file"), html::escape(note)));
    }
  } else {
    body += table_of(result.at("candidates"), {"name", "ref", "train_loss", "noise_loss",
                                               "test_loss", "test_accuracy", "test_r2"});
  }
  body +=
      tag("p", "Intervals are 95%, over the runs on random labels. A dash is undefined.", "quiet");
  return html::page("REF Complexity", body + tag("h2", "Fitting over time") + join(figures, "") +
                                          html::about_run(result));
}

}  // namespace

ReportContent ref_report(const Json& result) {
  const std::string key = result.contains("logs") ? "logs" : "candidates";
  return {{{key + ".csv", scalars_csv(result.at(key))}},
          figures_of(result),
          [&result](const auto& figures) { return ref_page(result, figures); }};
}

}  // namespace genbound
