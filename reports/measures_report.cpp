#include "reports/content.hpp"
#include "reports/html.hpp"
#include "reports/network_sections.hpp"

namespace genbound {

ReportContent measures_report(const Json& result) {
  return {.tables = {{"measures.csv", measures_csv(result.at("measures"))}},
          .page = [&result](const auto& /*figures*/) {
            return html::page("Measures of a trained network",
                              html::tag("p", html::text(result, "finding"), "notice") +
                                  scores_table(result) + measures_section(result) +
                                  about_network_run(result));
          }};
}

}  // namespace genbound
