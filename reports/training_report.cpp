#include "base/text.hpp"
#include "reports/content.hpp"
#include "reports/html.hpp"
#include "reports/loss_curves.hpp"
#include "reports/network_sections.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::tag;

bool has_noise_runs(const Json& result) {
  return result.at("curves").size() > 1;
}

std::string ref_section(const Json& result) {
  static const Glossary fields = {
      {"ref", "r/ρ. Lower means that training fits the labels better than it fits noise"},
      {"ref_no_noise", "r, the final training loss over the initial one"},
      {"ref_no_signal", "1/ρ, where ρ is the mean of that ratio on random labels"},
      {"ref_no_init", "The final training loss over that on random labels"},
      {"initial_loss", "The loss before training"},
      {"noise_loss", "The mean final loss on random labels"}};
  if (!has_noise_runs(result)) return "";
  return tag("h2", "REF Complexity") + explained_table(result, fields) +
         tag("p", "Intervals are 95%, over the runs on random labels, and need two of them.",
             "quiet");
}

std::string training_page(const Json& result, const std::vector<std::string>& figures) {
  const char* notice = result.at("status") == "diverged"                 ? "notice violated"
                       : result.value("noise_memorised", Json()) == true ? "notice vacuous"
                                                                         : "notice";
  std::string body = tag("p", html::text(result, "finding"), notice) + scores_table(result);
  body += ref_section(result);
  if (!figures.empty()) body += tag("h2", "Fitting over time") + join(figures, "");
  return html::page("Training a network",
                    body + measures_section(result) + about_network_run(result));
}

std::string curves_csv(const Json& curves) {
  Json rows = Json::array();
  for (std::size_t c = 0; c < curves.size(); ++c) {
    const Json& epochs = curves.at(c).at("steps");
    for (std::size_t i = 0; i < epochs.size(); ++i) {
      rows.push_back({{"labels", c == 0 ? "real" : "random"},
                      {"run", c},
                      {"epoch", epochs.at(i)},
                      {"loss", curves[c].at("losses").at(i)}});
    }
  }
  return scalars_csv(rows);
}

}  // namespace

ReportContent training_report(const Json& result) {
  ReportContent content{{{"curves.csv", curves_csv(result.at("curves"))}},
                        fitting_figures({curves_panel(result["curves"], "", "epoch")}),
                        [&result](const auto& figures) { return training_page(result, figures); }};
  for (Figure& figure : content.figures) {
    figure.caption =
        "The mean loss of each epoch's steps, with any augmentation and dropout. The tables' "
        "losses are taken without them.";
  }
  if (!result.value("measures", Json()).empty())
    content.tables.emplace_back("measures.csv", measures_csv(result["measures"]));
  return content;
}

}  // namespace genbound
