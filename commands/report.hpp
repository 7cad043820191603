#pragma once

#include "commands/command.hpp"

namespace genbound::commands {

struct ReportRequest : Request {
  Text folder;
  Text out;

  Options options();
};

struct ReportResult {
  Output output;
  std::filesystem::path page;
  bool has_all_figures;
};

ReportResult execute(const ReportRequest& request, const Context& context);
Command report_command();

}  // namespace genbound::commands
