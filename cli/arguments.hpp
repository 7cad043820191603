#pragma once

#include "sim/parameters.hpp"

namespace genbound::cli {

/// What the user typed for one command, by option name: "--seed", or "ID" for a positional.
class Arguments {
 public:
  /// `path` is the command's own words, as {"simulate", "sgd"}.
  explicit Arguments(std::vector<std::string> path) : path_(std::move(path)) {}

  void add(const std::string& name, const std::string& value);

  bool has(const std::string& name) const { return !list(name).empty(); }
  std::vector<std::string> list(const std::string& name) const;
  std::string text(const std::string& name) const;
  /// A value outside the domain is an InputError. Counts may be written as 1e6.
  double number(const std::string& name, double fallback, const Domain& domain) const;
  std::uint64_t seed() const;

  /// Throws if `name` is given with any of `others`, or without all of them.
  void exclude(const std::string& name, const std::vector<std::string>& others) const;
  void require(const std::string& name, const std::vector<std::string>& others) const;

  /// The words of these options, or of all but these, as they were given.
  std::vector<std::string> words(const std::vector<std::string>& names, bool keep = true) const;
  /// The whole command line, less what cannot change the results.
  std::string command_line() const;

 private:
  std::vector<std::string> path_;
  std::vector<std::pair<std::string, std::string>> values_;
};

}  // namespace genbound::cli
