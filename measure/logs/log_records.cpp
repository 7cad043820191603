#include "measure/logs/log_records.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <regex>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "measure/logs/log_columns.hpp"

namespace genbound {
namespace {

constexpr const char* run_names =
    "^(run|seed|fold|trial|repeat|version|experiment|model|rank|worker|client)(_?(id|uuid|name|idx)"
    ")?$";
constexpr const char* phase_names =
    "^(phase|split|mode|stage|set|subset|dataset|loader|kind|type|tag|metric|key|name|variable)$";
/// These move on inside one series.
constexpr const char* counter_names =
    "^(i|it|idx|index|unnamed.*|date)?$|time|"
    "(^|_|mini)(step|iter|iteration|update|batch|batche|epoch)s?(_?(idx|index|id|num))?$";

/// The values that each column may have.
std::map<std::size_t, std::set<std::string>> wanted_values(
    const LogFile& log, const std::vector<std::string>& conditions) {
  std::map<std::size_t, std::set<std::string>> wanted;
  for (const std::string& condition : conditions) {
    const auto sign = condition.find('=');
    if (sign == std::string::npos) fail("--where is '{}', but must be COLUMN=VALUE", condition);
    wanted[log_columns::named(log, condition.substr(0, sign))].emplace(
        trim(std::string_view(condition).substr(sign + 1)));
  }
  return wanted;
}

/// The records that have one value in a column.
struct Group {
  double first_time;
  double last_time;
  bool rises = true;
};

struct Grouping {
  std::map<std::string, Group> groups;
  /// How often the value differs from the last record's.
  std::size_t switches = 0;
};

Grouping group_by(const LogFile& log, std::size_t column, const LossRecords& records) {
  Grouping result;
  const Group* previous = nullptr;
  for (const LossRecord& record : records) {
    const auto [entry, is_new] =
        result.groups.try_emplace(log.text(record.index, column), Group{record.time, record.time});
    Group& group = entry->second;
    group.rises = is_new || (group.rises && record.time > group.last_time);
    group.last_time = record.time;
    result.switches += previous != nullptr && previous != &group ? 1 : 0;
    previous = &group;
  }
  return result;
}

std::string listed(const Grouping& grouping) {
  std::vector<std::string> values;
  for (const auto& [value, group] : grouping.groups) {
    values.push_back(values.size() < 6 ? fmt::format("'{}'", shorten(value, 40)) : "…");
    if (values.size() > 6) break;
  }
  return join(values, ", ");
}

/// For a column whose name says nothing: whether several of its values each run from the first
/// step on. A measured number may repeat too, so each number must also pass each step only once.
bool run_side_by_side(const Grouping& grouping, double first_time) {
  std::size_t from_the_start = 0;
  for (const auto& [value, group] : grouping.groups) {
    if (!group.rises && parse_cell(value, DecimalMark::point)) return false;
    from_the_start += group.first_time == first_time && group.last_time > first_time ? 1 : 0;
  }
  return from_the_start > 1;
}

}  // namespace

void keep_matching(const LogFile& log, const std::vector<std::string>& conditions,
                   LossRecords& records) {
  for (const auto& wanted : wanted_values(log, conditions)) {
    const std::size_t column = wanted.first;
    const std::string present = listed(group_by(log, column, records));
    std::erase_if(records, [&](const LossRecord& record) {
      return !wanted.second.contains(log.text(record.index, column));
    });
    if (records.empty()) {
      fail("{}: no record with a loss meets --where; its '{}' is {}", log.source, log.names[column],
           present);
    }
  }
}

void keep_training_phase(const LogFile& log, LossRecords& records,
                         std::vector<std::string>& notes) {
  const std::regex training("(train|training|tr|trn|fit)(_?loss|_?set)?");
  const std::regex testing(
      "(val|valid|validate|validation|eval|evaluation|test|testing|dev|holdout)(_?loss|_?set)?");
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    const std::string first = log.text(records[0].index, c);
    if (first.empty() || std::isalpha(static_cast<unsigned char>(first[0])) == 0) continue;
    bool has_training = false;
    std::set<std::string> dropped;
    const Grouping grouping = group_by(log, c, records);
    for (const auto& [value, group] : grouping.groups) {
      const std::string word = comparable_name(value);
      has_training = has_training || std::regex_match(word, training);
      if (std::regex_match(word, testing)) dropped.insert(value);
    }
    if (dropped.size() == grouping.groups.size() &&
        log_columns::matches(log.names[c], phase_names)) {
      notes.push_back(fmt::format("its '{}' is always {}, but REF needs the training loss",
                                  log.names[c], listed(grouping)));
    }
    if (!has_training || dropped.empty()) continue;
    const std::size_t count = std::erase_if(records, [&](const LossRecord& record) {
      return dropped.contains(log.text(record.index, c));
    });
    notes.push_back(fmt::format("left out {} whose '{}' is '{}'", counted(count, "record"),
                                log.names[c], join({dropped.begin(), dropped.end()}, "' or '")));
  }
}

void require_one_series(const LogFile& log, const std::vector<std::string>& conditions,
                        const LossRecords& records) {
  const auto stalls = [](const LossRecord& a, const LossRecord& b) { return b.time <= a.time; };
  const bool rises = std::adjacent_find(records.begin(), records.end(), stalls) == records.end();
  const auto chosen = wanted_values(log, conditions);
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    const std::string& name = log.names[c];
    const bool of_runs = log_columns::matches(name, run_names);
    const bool of_phases = log_columns::matches(name, phase_names);
    if (rises ? chosen.contains(c) || !(of_runs || of_phases)
              : log_columns::matches(name, counter_names))
      continue;
    const Grouping grouping = group_by(log, c, records);
    const std::size_t values = grouping.groups.size();
    const bool repeats = 2 * values <= records.size();
    // With rising steps, stages that follow each other are one training; those that alternate are
    // not.
    const bool several =
        rises ? repeats && (of_runs || grouping.switches >= values)
              : of_runs || of_phases || (repeats && run_side_by_side(grouping, records[0].time));
    if (values < 2 || !several) continue;
    fail(
        "{}: the column '{}' shows that it mixes several runs, phases or metrics ({}); choose one, "
        "as with {}",
        log.source, name, listed(grouping),
        shell_command({"--where", name + '=' + log.text(records[0].index, c)}));
  }
}

}  // namespace genbound
