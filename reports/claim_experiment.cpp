#include "reports/claim_experiment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/html.hpp"
#include "reports/mathml.hpp"

namespace genbound {
namespace {

using html::tag;
using html::text;

/// "1, 2, 4"; of many, the first few and the last.
std::string values_text(const std::vector<Json>& values) {
  constexpr std::size_t most = 8;
  std::vector<std::string> parts;
  for (const Json& value : values) {
    if (parts.size() >= most && &value != &values.back()) continue;
    if (parts.size() >= most && values.size() > most + 1) parts.emplace_back("…");
    parts.push_back(
        value.is_number()
            ? brief(value.get<double>())
            : shorten(value.is_string() ? value.get<std::string>() : json_line(value), 60));
  }
  return html::escape(join(parts, ", "));
}

/// Each parameter's distinct values on the cells, in rising order.
std::vector<std::pair<std::string, std::vector<Json>>> values_taken(const Json& claim) {
  std::vector<std::pair<std::string, std::vector<Json>>> all;
  const auto note = [&](const Json& parameters) {
    for (const auto& item : parameters.items()) {
      auto entry = std::find_if(all.begin(), all.end(),
                                [&](const auto& each) { return each.first == item.key(); });
      if (entry == all.end()) entry = all.insert(entry, {item.key(), {}});
      entry->second.push_back(item.value());
    }
  };
  for (const Json& cell : claim.at("cells")) {
    note(cell.at("params"));
    for (const Json& setting : cell.value("slope_over", Json::array())) note(setting);
  }
  for (auto& [name, values] : all) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }
  return all;
}

std::string parameter_values(const std::vector<Json>& values, const Json& about, bool on_table) {
  const auto defaults = about.value("defaults", std::vector<Json>());
  if (on_table && about.value("from_table", false))
    return values_text(values) + " <i>(from the table)</i>";
  if (defaults.empty()) return values_text(values);
  const bool all =
      std::is_permutation(values.begin(), values.end(), defaults.begin(), defaults.end());
  return values_text(values) +
         fmt::format(" <i>(by default{})</i>", all ? "" : ": " + values_text(defaults));
}

std::string kind_in_words(const Json& kind) {
  if (kind == "quantity") return "one for each trial";
  if (kind == "constant") return "fixed by the parameters";
  if (kind == "ratio") return "a ratio of means";
  return kind == "fitted" ? "fitted on other cells" : "set by the model";
}

std::string names_table(const Json& claim, const Json& experiment, bool on_table) {
  std::vector<std::vector<std::string>> rows{{"name", "meaning", "values"}};
  const Json names = experiment.value("names", Json::object());
  for (const auto& item : names.items()) {
    rows.push_back({to_mathml(item.key()), text(item.value(), "meaning"),
                    kind_in_words(item.value().at("kind"))});
  }
  const Json parameters = experiment.value("parameters", Json::object());
  for (const auto& [name, values] : values_taken(claim)) {
    const Json about = parameters.value(name, Json::object());
    rows.push_back(
        {to_mathml(name), text(about, "meaning"), parameter_values(values, about, on_table)});
  }
  if (std::all_of(rows.begin() + 1, rows.end(), [](const auto& row) { return row[1].empty(); })) {
    for (auto& row : rows) row.erase(row.begin() + 1);
  }
  return rows.size() == 1 ? "" : html::table(rows, "meanings short");
}

}  // namespace

std::string claim_experiment(const Json& claim, const Json& result) {
  // Release 1.0 stored the parameters' values, but no meanings.
  const Json experiment = claim.value("experiment", Json::object());
  const std::string summary = text(experiment, "summary");
  const std::string markup =
      tag("h3", "The experiment") +
      (claim.contains("model")
           ? tag("p", text(claim, "simulator") == "function" ? "The trials come from this function."
                                                             : "One trial runs this model.") +
                 tag("pre", text(claim, "model"))
           : tag("p", fmt::format("The simulator {}{}{}.", tag("code", text(claim, "simulator")),
                                  summary.empty() ? "" : ": ", summary)));
  std::string names = names_table(claim, experiment, result.contains("data"));
  if (!text(experiment, "trivial").empty())
    names += tag("p", "The trivial bound is " + tag("code", text(experiment, "trivial")) + ".");
  const bool fold = result.at("claims").size() > 8 && !names.empty();
  return markup + (fold ? html::folded("Its names and defaults", names) : names);
}

}  // namespace genbound
