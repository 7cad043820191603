#include "commands/inputs.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "sim/table/features.hpp"
#include "sim/table/population.hpp"

namespace genbound::commands {

Option Reading::decimal_option() {
  return {"--decimal", "point|comma", "The decimal mark, where a file leaves it open", &decimal};
}

Option Reading::case_option() {
  return {"--match-case", "", "Keep categories apart that differ only in letter case", &match_case};
}

DecimalMark Reading::mark() const {
  return !decimal             ? DecimalMark::unknown
         : decimal == "comma" ? DecimalMark::comma
                              : DecimalMark::point;
}

Options ColumnRequest::options() {
  return {{"--target", "COLUMN", "The column to predict", &target},
          {"--features", "COLUMN,...", "Use only these columns (default: all others)", &features},
          {"--ignore", "COLUMN,...", "Leave these columns out", &ignore},
          reading.case_option()};
}

Options DataRequest::options() {
  return needing({{"--data", "FILE", "Draw the samples from this table's rows", &file}},
                 {"--target"}) +
         needing(columns.options(), {"--data"}) + Options{columns.reading.decimal_option()};
}

Table read_table(const std::string& path, const Reading& reading, Run& run) {
  const auto& lent = run.context().lent.tables;
  Table table = lent.contains(path) ? lent.at(path)() : Table::read(path, reading.mark());
  run.add_input(table.fingerprint());
  return table;
}

Table load_table(const std::string& path, const Reading& reading, Run& run) {
  Table table = read_table(path, reading, run);
  for (const std::string& note : table.notes())
    run.context().warn(fmt::format("{}: {}", table.source(), note));
  return table;
}

Texts column_names(const Texts& values, const Table& table) {
  Texts names;
  for (const std::string& value : values) {
    for (const std::string& name : table.find(value) ? std::vector{value} : split(value, ',')) {
      if (!name.empty()) names.push_back(name);
    }
  }
  return names;
}

Dataset load_dataset(const std::string& path, const ColumnRequest& columns, Run& run) {
  const Table table = load_table(path, columns.reading, run);
  Dataset data = prepare_dataset(table, {.target = columns.target.value_or(""),
                                         .features = column_names(columns.features, table),
                                         .ignore = column_names(columns.ignore, table),
                                         .letter_case = columns.reading.letter_case(),
                                         .allow_sparse = true});
  for (const std::string& note : data.notes)
    run.context().warn(fmt::format("{}: {}", data.source, note));
  data.notes.insert(data.notes.begin(), table.notes().begin(), table.notes().end());
  run.result()["data"] = {{"file", data.source},
                          {"target", data.target_name},
                          {"rows", data.rows},
                          {"dropped_rows", data.dropped_rows},
                          {"features", names_of(data.features)},
                          {"notes", data.notes}};
  return data;
}

std::unique_ptr<Population> load_population(const DataRequest& data, Run& run,
                                            const Text& known_as) {
  if (!data.file) return nullptr;
  Dataset dataset = load_dataset(*data.file, data.columns, run);
  if (known_as) dataset.source = *known_as;
  return std::make_unique<Population>(std::move(dataset));
}

}  // namespace genbound::commands
