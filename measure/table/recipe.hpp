#pragma once

#include <string>
#include <vector>

namespace genbound {

/// A model for a table.
struct Model {
  enum class Kind { linear, logistic, mlp } kind;
  std::vector<std::size_t> hidden;

  /// Reads linear, logistic or mlp:64,64.
  static Model named(const std::string& name);
  std::string name() const;
};

/// A model and how to train it.
struct Recipe {
  Model model;
  bool adam;
  double rate;
  std::size_t epochs;
  /// Rows in a step; all of them if there are no more than this.
  std::size_t batch;
};

}  // namespace genbound
