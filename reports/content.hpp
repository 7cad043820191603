#pragma once

#include <filesystem>
#include <functional>

#include "io/json.hpp"
#include "reports/figure.hpp"

namespace genbound {

/// What a result folder gets beside its result.json. It refers to the result.
struct ReportContent {
  /// File names and their text.
  std::vector<std::pair<std::string, std::string>> tables;
  std::vector<Figure> figures;
  /// Makes report.html from the markup of each figure.
  std::function<std::string(const std::vector<std::string>& figures)> page;
};

/// By the result's kind. `folder` is for the message if that is unknown.
ReportContent content_of(const Json& result, const std::filesystem::path& folder);

/// For `verify` and `falsify`.
ReportContent claims_report(const Json& result);
ReportContent simulation_report(const Json& result);
ReportContent ref_report(const Json& result);
ReportContent plan_report(const Json& result);
ReportContent monitor_report(const Json& result);
ReportContent correlation_report(const Json& result);
ReportContent training_report(const Json& result);
ReportContent measures_report(const Json& result);
ReportContent sweep_report(const Json& result);
ReportContent online_report(const Json& result);

}  // namespace genbound
