#include "cli/inputs.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/catalogue.hpp"
#include "check/claims/claim_file.hpp"
#include "check/verdict/settings.hpp"
#include "io/files.hpp"

namespace genbound::cli {

Option claims_option() {
  return {"--claims", "FILE", "Use this file's claims instead of the built-in ones"};
}

std::vector<Claim> load_claims(const Arguments& arguments, Run* run) {
  if (!arguments.has("--claims")) {
    for (const std::string& id : arguments.list("ID")) {
      if (id.ends_with(".toml")) fail("to use the claims of a file, write: --claims {}", id);
    }
    return builtin_claims();
  }
  const std::string text = read_text(arguments.text("--claims"), largest_claim_file);
  if (run != nullptr) run->add_input(stable_hash(text));
  return parse_claims(text, arguments.text("--claims"));
}

Option decimal_option() {
  return {"--decimal", "point|comma", "The decimal mark, where a file leaves it open"};
}

DecimalMark decimal_mark(const Arguments& arguments) {
  const std::string mark = arguments.choice("--decimal", {"point", "comma"});
  return mark.empty()      ? DecimalMark::unknown
         : mark == "comma" ? DecimalMark::comma
                           : DecimalMark::point;
}

Option case_option() {
  return {"--match-case", "", "Keep categories apart that differ only in letter case"};
}

LetterCase letter_case(const Arguments& arguments) {
  return arguments.has("--match-case") ? LetterCase::keep : LetterCase::merge;
}

Table load_table(const std::string& option, const Arguments& arguments, Run& run) {
  Table table = Table::read(arguments.text(option), decimal_mark(arguments));
  for (const std::string& note : table.notes()) warn(fmt::format("{}: {}", table.source(), note));
  run.add_input(table.fingerprint());
  return table;
}

std::vector<std::string> column_names(const std::vector<std::string>& values, const Table& table) {
  std::vector<std::string> names;
  for (const std::string& value : values) {
    for (const std::string& name : table.find(value) ? std::vector{value} : split(value, ',')) {
      if (!name.empty()) names.push_back(name);
    }
  }
  return names;
}

std::vector<Option> column_options() {
  return {{"--target", "COLUMN", "The column to predict"},
          {"--features", "COLUMN,...", "Use only these columns (default: all others)", true},
          {"--ignore", "COLUMN,...", "Leave these columns out", true},
          case_option()};
}

Dataset load_dataset(const std::string& option, const Arguments& arguments, Run& run) {
  const Table table = load_table(option, arguments, run);
  Dataset data = prepare_dataset(
      table, {arguments.text("--target"), column_names(arguments.list("--features"), table),
              column_names(arguments.list("--ignore"), table), letter_case(arguments), true});
  for (const std::string& note : data.notes) warn(fmt::format("{}: {}", data.source, note));
  data.notes.insert(data.notes.begin(), table.notes().begin(), table.notes().end());
  run.result()["data"] = {{"file", data.source},
                          {"target", data.target_name},
                          {"rows", data.rows},
                          {"dropped_rows", data.dropped_rows},
                          {"features", names_of(data.features)},
                          {"notes", data.notes}};
  return data;
}

std::vector<Option> data_options() {
  const Option data{"--data", "FILE", "Draw the samples from this table's rows"};
  return std::vector{data} + column_options() + std::vector{decimal_option()};
}

std::optional<Population> load_population(const Arguments& arguments, Run& run) {
  arguments.require("--data", {"--target"});
  for (const Option& option : column_options()) arguments.require(option.name, {"--data"});
  if (!arguments.has("--data")) return std::nullopt;
  return Population(load_dataset("--data", arguments, run));
}

Option alpha_option() {
  return {"--alpha", "A",
          "The chance that any finite-sample verdict of the run is wrong (default 0.01)"};
}

double alpha_of(const Arguments& arguments) {
  return arguments.number("--alpha", Settings{}.alpha, {.range = {1e-30, 1}, .open_above = true});
}

}  // namespace genbound::cli
