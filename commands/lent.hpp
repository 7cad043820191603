#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace genbound {

class Table;
struct TrialFunction;

namespace commands {

/// What a front end holds in memory. A request gives the name of one in place of a file's.
struct Lent {
  /// Claim files.
  std::map<std::string, std::string> texts;
  /// Tables and logs.
  std::map<std::string, std::function<Table()>> tables;
  /// A lent claim may name one of these as its simulator.
  std::map<std::string, std::shared_ptr<const TrialFunction>> functions;

  bool empty() const { return texts.empty() && tables.empty(); }
};

}  // namespace commands
}  // namespace genbound
