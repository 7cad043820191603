#pragma once

#include "commands/command.hpp"

namespace genbound::commands {

struct FetchRequest : Request {
  Text dataset;
  Text data;
  Text url;
  Text checksum;

  Options options();
};

struct FetchResult {
  Output output;
  std::filesystem::path archive;
  bool downloaded;
};

FetchResult execute(const FetchRequest& request, const Context& context);
Command deep_fetch_command();

}  // namespace genbound::commands
