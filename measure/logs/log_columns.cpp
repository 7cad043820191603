#include "measure/logs/log_columns.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound::log_columns {
namespace {

std::string key_of(const std::string& name) {
  const auto dash = name.rfind(" - ");
  std::string key =
      comparable_name(shorten(dash == std::string::npos ? name : name.substr(dash + 3), 200));
  std::replace_if(
      key.begin(), key.end(), [](char c) { return c == '/' || c == '.'; }, '_');
  return key;
}

std::vector<std::string> names_at(const LogFile& log, const std::vector<std::size_t>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.push_back(fmt::format("'{}'", log.names[column]));
  return names;
}

/// Keeps the columns that pass the test, unless none does.
template <class Test>
void prefer(std::vector<std::size_t>& columns, Test test) {
  if (std::any_of(columns.begin(), columns.end(), test)) std::erase_if(columns, std::not_fn(test));
}

/// The first of these names that a column has in whole.
std::optional<std::size_t> first_of(const LogFile& log, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    for (std::size_t c = 0; c < log.names.size(); ++c) {
      if (comparable_name(log.names[c]) == name) return c;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> value_column(const LogFile& log) {
  return first_of(log, {"value", "metric_value"});
}

std::optional<std::size_t> tag_column(const LogFile& log) {
  return first_of(log, {"tag", "metric", "metric_name", "key", "variable", "name"});
}

bool has_several_numbers(const LogFile& log, std::size_t column) {
  std::size_t numbers = 0;
  for (std::size_t r = 0; r < log.records && numbers < 2; ++r)
    numbers += parse_cell(log.text(r, column), DecimalMark::point) ? 1 : 0;
  return numbers > 1;
}

}  // namespace

bool matches(const std::string& name, const char* pattern) {
  return std::regex_search(key_of(name), std::regex(pattern));
}

std::optional<std::size_t> find(const LogFile& log, const std::string& name) {
  for (const bool whole : {true, false}) {
    std::vector<std::size_t> found;
    for (std::size_t c = 0; c < log.names.size(); ++c) {
      if (whole ? comparable_name(log.names[c]) == comparable_name(name)
                : key_of(log.names[c]) == key_of(name))
        found.push_back(c);
    }
    if (found.size() > 1)
      fail("{}: '{}' could be {}; keep one run to a file, or give the whole name", log.source, name,
           join(names_at(log, found), " or "));
    if (!found.empty()) return found[0];
  }
  return std::nullopt;
}

std::size_t named(const LogFile& log, const std::string& name) {
  if (const auto column = find(log, name)) return *column;
  fail("{}: no column '{}'; {}", log.source, name, suggestion(name, log.names));
}

std::vector<std::size_t> training_losses(const LogFile& log) {
  constexpr const char* other =
      "(^|_)(val|valid|validate|validation|validating|eval|evaluate|evaluation|test|testing|dev|"
      "best|scaler?|weights?)(_|\\d|loss|set|$)|_(min|max)$";
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    if (matches(log.names[c], "loss") && !matches(log.names[c], other)) columns.push_back(c);
  }
  return columns;
}

std::size_t training_loss(const LogFile& log) {
  std::vector<std::size_t> columns = training_losses(log);
  // A single value is a summary, such as the mean that Hugging Face logs as train_loss at the end.
  prefer(columns, [&](std::size_t c) { return has_several_numbers(log, c); });
  for (const char* pattern :
       {"^(train_?|training_)?loss(_epoch|_step)?$",
        "^(train_?|training_)?(total_?loss|loss_total)(_epoch|_step)?$", "_epoch$"}) {
    prefer(columns, [&](std::size_t c) { return matches(log.names[c], pattern); });
  }
  if (columns.size() > 1) {
    fail("{}: several columns could be the training loss; choose one with --column: {}", log.source,
         join(names_at(log, columns), ", "));
  }
  if (!columns.empty()) return columns[0];
  // TensorBoard and MLflow export a file for each metric, and do not name it inside.
  if (const auto value = value_column(log); value && !tag_column(log)) return *value;
  fail("{}: no column looks like a training loss; name one with --column: {}", log.source,
       shorten(join(log.names, ", "), 400));
}

std::string shared_step(const std::vector<LogFile>& logs) {
  std::string partial;
  for (const char* name : {"step", "global_step", "trainer/global_step", "train/global_step",
                           "_step", "steps", "iteration", "iter", "epoch", "epochs"}) {
    const auto has_it = [&](const LogFile& log) { return find(log, name).has_value(); };
    const auto without = std::find_if_not(logs.begin(), logs.end(), has_it);
    if (without == logs.end()) return name;
    if (partial.empty() && std::any_of(logs.begin(), logs.end(), has_it)) {
      partial = fmt::format("{} has no column '{}', which another log counts its steps in",
                            without->source, name);
    }
  }
  if (!partial.empty()) fail("{}; name a shared one with --step-column", partial);
  return "";
}

LogFile with_column_per_metric(const LogFile& log) {
  const auto value = value_column(log);
  const auto tag = tag_column(log);
  if (!value || !tag) return log;
  std::set<std::string> distinct;
  for (std::size_t r = 0; r < log.records; ++r) distinct.insert(log.text(r, *tag));
  distinct.erase("");
  constexpr std::size_t most_metrics = 20'000;
  if (distinct.size() > most_metrics)
    fail("{}: '{}' names over {} metrics", log.source, log.names[*tag], most_metrics);
  for (const std::string& name : log.names) distinct.erase(name);

  LogFile wide = log;
  wide.names.insert(wide.names.end(), distinct.begin(), distinct.end());
  const std::size_t first_new = log.names.size();
  const auto is_of = [text = log.text, tag, names = wide.names](std::size_t r, std::size_t c) {
    return text(r, *tag) == names[c];
  };
  wide.text = [=, text = log.text](std::size_t r, std::size_t c) {
    if (c < first_new) return text(r, c);
    return is_of(r, c) ? text(r, *value) : std::string();
  };
  wide.values = [=, values_in = log.values](std::size_t c) {
    auto values = values_in(c < first_new ? c : *value);
    for (std::size_t r = 0; c >= first_new && r < values.size(); ++r) {
      if (!is_of(r, c)) values[r].reset();
    }
    return values;
  };
  return wide;
}

}  // namespace genbound::log_columns
