#include "reports/correlation_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace genbound {
namespace {

std::string listed(const std::vector<std::string>& names) {
  return shorten(join(names, ", "), 300);
}

/// A sentence for each reason why scores are missing, with the measures that it applies to.
std::vector<std::string> undefined_notes(const Json& result) {
  const std::vector<Heading> all = headings(result);
  Json measures_by_note = Json::object();
  for (const auto& measure : result.at("measures").items()) {
    std::map<std::string, std::vector<std::string>> scores_by_reason;
    for (const auto& [name, key] : all) {
      const std::string reason = measure.value().value(key + "_reason", "");
      const std::string of_interval = measure.value().value(key + "_interval_reason", "");
      if (!reason.empty()) scores_by_reason[reason].push_back(name);
      if (reason.empty() && !of_interval.empty()) scores_by_reason[of_interval] = {"interval"};
    }
    for (const auto& [reason, scores] : scores_by_reason) {
      const std::string what = scores.size() == all.size() ? "score" : join(scores, " or ");
      measures_by_note[fmt::format("No {} where {}", what, reason)].push_back(measure.key());
    }
  }
  std::vector<std::string> notes;
  for (const auto& note : measures_by_note.items()) {
    notes.push_back(fmt::format("{}: {}.", note.key(), listed(note.value())));
  }
  return notes;
}

}  // namespace

std::vector<Heading> headings(const Json& result) {
  std::vector<Heading> all{
      {"Pearson", "pearson"}, {"Spearman", "spearman"}, {"Kendall", "kendall"}};
  if (result.contains("control")) all.push_back({"partial", "partial"});
  if (result.contains("axes")) {
    all.insert(all.end(), {{"granulated", "granulated_kendall"},
                           {"information", "mutual_information"},
                           {"sign-error", "sign_error"}});
  }
  return all;
}

std::string decimals(const Json& score) {
  if (score.is_null()) return "–";
  return replace_all(fmt::format("{:.3f}", score.get<double>()), "-0.000", "0.000");
}

std::string interval_of(const Json& scores, const std::string& key) {
  const Json ends = scores.value(key + "_interval", Json::array({nullptr}));
  return ends.at(0).is_null() ? ""
                              : fmt::format("{} to {}", decimals(ends[0]), decimals(ends.at(1)));
}

std::vector<std::string> measures_by_strength(const Json& result) {
  std::vector<std::pair<std::pair<double, double>, std::string>> ranked;
  for (const auto& measure : result.at("measures").items()) {
    const auto strength = [&](const char* key) {
      return std::fmax(std::abs(get_number(measure.value(), key)), -1);
    };
    ranked.push_back({{strength("kendall"), strength("pearson")}, measure.key()});
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (const auto& each : ranked) names.push_back(each.second);
  return names;
}

std::string correlation_summary(const Json& result) {
  const std::vector<std::string> where = result.at("where");
  return fmt::format("{} against “{}”, on {} of {}{}, by falling |Kendall|.",
                     counted(result.at("measures").size(), "column"),
                     result.at("target").get<std::string>(), counted(result.at("rows"), "row"),
                     result.at("file").get<std::string>(),
                     where.empty() ? "" : fmt::format(" ({})", join(where, ", ")));
}

std::string correlation_table(const Json& result) {
  const std::vector<Heading> all = headings(result);
  std::vector<std::vector<std::string>> rows{{"measure", "n"}};
  for (const Heading& heading : all) rows[0].push_back(heading.name);
  for (const std::string& name : measures_by_strength(result)) {
    const Json& scores = result["measures"][name];
    rows.push_back({shorten(name, 40), scores.at("n").dump()});
    for (const Heading& heading : all) {
      const std::string interval = interval_of(scores, heading.key);
      rows.back().push_back(fmt::format("{:>6}{}", decimals(scores.at(heading.key)),
                                        interval.empty() ? "" : fmt::format(" ({})", interval)));
    }
  }
  return aligned(rows);
}

std::vector<std::string> correlation_notes(const Json& result) {
  constexpr std::size_t few = 20;
  const bool on_grid = result.contains("axes");
  const Json& measures = result.at("measures");
  const bool small = std::any_of(measures.begin(), measures.end(), [&](const Json& scores) {
    return !interval_of(scores, "kendall").empty() &&
           scores.at(on_grid ? "configurations" : "n") < few;
  });
  std::vector<std::string> notes{fmt::format(
      "Intervals are 95%, from {} resamples of {}.{}", result.at("resamples").dump(),
      on_grid ? "whole configurations" : "the rows",
      small ? fmt::format(" With fewer than {} of those, they are often much too narrow.", few)
            : "")};
  if (result.contains("control")) {
    notes.push_back(fmt::format("“partial” is Pearson’s correlation given “{}”.",
                                result["control"].get<std::string>()));
  }
  if (on_grid) {
    notes.push_back(fmt::format(
        "Over the axes {}: “granulated” is Kendall’s τ with one axis varied at a time; "
        "“information” runs from 0 (none) to 1; “sign-error” is the worst rate at which a column "
        "moves against the target, so 0 is best for a column that should rise with it.",
        listed(result["axes"])));
  }
  for (std::string& note : undefined_notes(result)) notes.push_back(std::move(note));
  std::vector<std::string> passed;
  for (const auto& column : result.at("passed_over").items()) {
    passed.push_back(fmt::format("{} ({})", column.key(), column.value().get<std::string>()));
  }
  if (!passed.empty()) notes.push_back(fmt::format("Passed over: {}.", listed(passed)));
  return notes;
}

}  // namespace genbound
