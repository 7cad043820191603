#pragma once

#include <functional>

#include "base/parameters.hpp"

namespace genbound::cli {

/// The options that cannot change a result.
inline const std::vector<std::string> incidental_options{"--json", "--out", "--shard", "--threads"};

/// What the user typed for one command, by option name: "--seed", or "ID" for a positional.
class Arguments {
 public:
  /// `path` is the command's own words, as {"simulate", "sgd"}.
  explicit Arguments(std::vector<std::string> path) : path_(std::move(path)) {}

  /// The value of an option that takes none. No argument can hold a zero byte.
  static constexpr std::string_view switch_on{"\0", 1};

  void add(const std::string& name, const std::string& value);

  /// With those values of `from` that pass the test given to `to` instead, if `to` has any.
  Arguments regrouped(const std::string& from, const std::string& to,
                      const std::function<bool(const std::string&)>& belongs) const;

  bool has(const std::string& name) const { return !list(name).empty(); }
  std::vector<std::string> list(const std::string& name) const;
  std::string text(const std::string& name) const;
  /// A value outside the domain is an InputError. Counts may be written as 1e6.
  double number(const std::string& name, double fallback, const Domain& domain) const;
  /// All the values of a repeated option, each of which may be a list with commas.
  std::vector<double> numbers(const std::string& name, const Domain& domain) const;
  /// The option's value, which must be one of these; empty if it is not given.
  std::string choice(const std::string& name, std::vector<std::string> choices) const;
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
