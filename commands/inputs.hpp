#pragma once

#include "commands/run.hpp"
#include "io/table/table.hpp"

/// The tables that several commands take.
namespace genbound {

struct Dataset;
class Population;

namespace commands {

/// How a table's text is read.
struct Reading {
  Text decimal;
  bool match_case = false;

  Option decimal_option();
  Option case_option();
  DecimalMark mark() const;
  LetterCase letter_case() const { return match_case ? LetterCase::keep : LetterCase::merge; }
};

/// What a learner takes from a table.
struct ColumnRequest {
  Text target;
  Texts features;
  Texts ignore;
  Reading reading;

  /// --target, --features, --ignore and --match-case.
  Options options();
};

/// A table to draw a simulator's samples from.
struct DataRequest {
  Text file;
  ColumnRequest columns;

  Options options();
};

/// A lent table, or else a file's. Its content becomes part of the run's identity.
Table read_table(const std::string& path, const Reading& reading, Run& run);
/// Warns of what the reader notes.
Table load_table(const std::string& path, const Reading& reading, Run& run);
/// What was left out of the table is a warning, and goes into the result.
Dataset load_dataset(const std::string& path, const ColumnRequest& columns, Run& run);
/// Null without --data. `known_as` replaces the file's name, if that is a copy's.
std::unique_ptr<Population> load_population(const DataRequest& data, Run& run,
                                            const Text& known_as = {});

/// Names from a repeated option. Commas separate them, unless a column has that whole name.
Texts column_names(const Texts& values, const Table& table);

}  // namespace commands
}  // namespace genbound
