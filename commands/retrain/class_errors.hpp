#pragma once

#include <map>

#include "io/table/table.hpp"

namespace genbound::commands {

/// Compares a column of predicted classes with the true ones, in a table that may come in pieces.
/// Columns that name their classes differently make every row an error, so it keeps count of them.
class ClassErrors {
 public:
  ClassErrors(std::string predictions, std::string labels, bool match_case)
      : predictions_(std::move(predictions)), labels_(std::move(labels)), match_case_(match_case) {}

  /// 1 for a wrong prediction, 0 for a right one, and NaN where the label is missing.
  std::vector<double> of(const Table& table);

  /// An InputError if the two columns have had no class in common so far.
  void require_shared_class(const std::string& source) const;
  /// What the user should know of the rows so far.
  std::vector<std::string> notes() const;

 private:
  struct Uses {
    std::uint64_t predicted = 0;
    std::uint64_t actual = 0;
  };

  /// The classes that only one column has. The counts are of those that are not rare.
  struct OneSided {
    std::string commonest;
    std::size_t classes = 0;
    std::uint64_t rows = 0;
  };

  void count(const std::string& predicted, const std::string& actual);
  OneSided only_in(bool labels) const;

  std::string predictions_;
  std::string labels_;
  bool match_case_;
  std::map<std::string, Uses> uses_;
  bool share_a_class_ = false;
  std::uint64_t rows_ = 0;
  std::uint64_t errors_ = 0;
  std::uint64_t right_but_for_case_ = 0;
};

}  // namespace genbound::commands
