#pragma once

#include <filesystem>

#include "base/parameters.hpp"

namespace genbound::deep {

/// The version of experiment files that this release reads.
inline constexpr int experiment_format = 1;

/// A setting, and the values that it takes.
struct Axis {
  std::string name;
  std::vector<Value> values;
};

/// What a paper printed for the experiment. It is shown beside the results, and never used.
struct Paper {
  std::string source;
  std::string scale;
  std::vector<Parameters> rows;
};

struct Experiment {
  /// Micro-batch online training, and not REF's trainings.
  bool online = false;
  std::string title;
  std::string note;
  Parameters base;
  /// Every combination is run.
  std::vector<Axis> grid;
  /// Each of these departs from the base alone, and is a group.
  std::vector<Axis> vary;
  /// A setting whose values divide the groups; may be empty.
  std::string group_by;
  Paper paper;
  /// "epochs=2,4" for each setting that was changed after the file was read.
  std::vector<std::string> overrides;

  const std::vector<ParameterSpec>& parameters() const;
  /// A setting's value from its text. Throws InputError if the name or the value does not fit.
  Value value_of(const std::string& name, const std::string& text) const;
  /// Gives a setting one value everywhere, or several, with commas between them.
  void override_with(const std::string& name, const std::string& list);
};

Experiment read_experiment(const std::filesystem::path& path);
Experiment parse_experiment(std::string_view text, const std::filesystem::path& path);

/// Configurations that are compared with each other.
struct Group {
  std::string name;
  std::vector<std::size_t> members;
};

struct Design {
  /// Each has every parameter, and no two are the same. The seed changes fastest.
  std::vector<Parameters> configurations;
  std::vector<Group> groups;
};

Design design_of(const Experiment& experiment);

}  // namespace genbound::deep
