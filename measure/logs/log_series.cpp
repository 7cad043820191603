#include "measure/logs/log_series.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "measure/logs/log_columns.hpp"

namespace genbound {
namespace {

using log_columns::Role;

/// The records that have one value in a column.
struct Group {
  double first_time;
  double last_time;
};

/// How a column's values are laid out over the records.
struct Grouping {
  std::map<std::string, Group> groups;
  /// The records whose value differs from the last one's.
  std::vector<std::size_t> switches;
  /// How many of those have the last one's step.
  std::size_t shared_steps = 0;
  /// Whether each value passes each step only once.
  bool each_rises = true;
};

/// It has no groups if there are over `most` values.
Grouping group_by(const LogFile& log, std::size_t column, const LossRecords& records,
                  std::size_t most) {
  Grouping result;
  const Group* previous = nullptr;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const double time = records[i].time;
    const auto [entry, is_new] =
        result.groups.try_emplace(log.text(records[i].index, column), Group{time, time});
    if (result.groups.size() > most) return {};
    Group& group = entry->second;
    result.each_rises = result.each_rises && (is_new || time > group.last_time);
    group.last_time = time;
    if (previous != nullptr && previous != &group) {
      result.switches.push_back(i);
      result.shared_steps += time == records[i - 1].time ? 1 : 0;
    }
    previous = &group;
  }
  return result;
}

/// How many values are names, rather than numbers, counts such as 25%, or blanks.
std::size_t labels_in(const Grouping& grouping) {
  std::size_t labels = 0;
  for (const auto& [value, group] : grouping.groups) {
    if (is_missing(value) || parse_cell(value, DecimalMark::point)) continue;
    labels += std::isdigit(static_cast<unsigned char>(value[0])) == 0 ? 1 : 0;
  }
  return labels;
}

/// Whether the loss, having fallen, jumps most of the way back at this record, and no resume from
/// an earlier step explains it.
bool starts_afresh(const LossRecords& records, std::size_t at) {
  double before = 0;
  for (std::size_t i = at - std::clamp<std::size_t>(at / 4, 1, 10); i < at; ++i)
    before = std::max(before, records[i].loss);
  return records[at].time >= records[at - 1].time && before < 0.8 * records[0].loss &&
         records[at].loss > (before + records[0].loss) / 2;
}

enum class Series { one, perhaps_several, several };

Series several_if(bool sure) {
  return sure ? Series::several : Series::perhaps_several;
}

/// The values cover the same steps. A count of batches within the epoch does that too.
Series side_by_side(const Grouping& grouping, Role role, bool alternates) {
  const bool labelled = labels_in(grouping) > 0;
  if (role == Role::share) return several_if(labelled && !alternates);
  if (role == Role::run || role == Role::phase || !alternates) return Series::several;
  // A measured number, such as a batch's accuracy, repeats in no order.
  if (!labelled && !grouping.each_rises && grouping.groups.size() > 2) return Series::one;
  return several_if(grouping.each_rises && (labelled || role == Role::setting));
}

/// The values take turns, each at steps of its own.
Series in_turns(const Grouping& grouping, Role role, std::size_t records, bool unnamed_loss) {
  if (role == Role::run || role == Role::share) return several_if(role == Role::run);
  if (role == Role::phase) return several_if(2 * grouping.switches.size() >= records);
  const std::size_t labels = labels_in(grouping);
  if (unnamed_loss && labels > 1) return Series::several;
  const bool is_flag = truth_of(grouping.groups.begin()->first).has_value();
  const bool always = grouping.switches.size() + 1 == records;
  constexpr std::size_t few = 8;
  return grouping.groups.size() <= few && (always || (labels > 1 && !is_flag))
             ? Series::perhaps_several
             : Series::one;
}

/// One value follows another, as the stages of a training do, or the jobs that resume it.
Series in_sequence(const Grouping& grouping, Role role, const LossRecords& records,
                   bool has_steps) {
  const auto afresh = [&](std::size_t at) { return starts_afresh(records, at); };
  if (std::any_of(grouping.switches.begin(), grouping.switches.end(), afresh))
    return several_if(role == Role::run || (!has_steps && labels_in(grouping) > 1));
  return role == Role::run ? Series::perhaps_several : Series::one;
}

Series series_in(const Grouping& grouping, Role role, const LossRecords& records,
                 const LoggedCurve& curve, bool chosen) {
  const double start = records[0].time;
  std::size_t from_the_start = 0;
  for (const auto& [value, group] : grouping.groups) {
    const bool goes_on = group.last_time > start || role == Role::run;
    from_the_start += group.first_time <= start && goes_on ? 1 : 0;
  }
  const bool alternates = grouping.switches.size() >= grouping.groups.size();
  if (from_the_start > 1 || (alternates && grouping.shared_steps > 1 && role != Role::setting))
    return side_by_side(grouping, role, alternates);
  if (chosen || 2 * grouping.groups.size() > records.size()) return Series::one;
  if (!alternates) return in_sequence(grouping, role, records, !curve.step_column.empty());
  return in_turns(grouping, role, records.size(),
                  log_columns::matches(curve.column, "^(metric_)?value$"));
}

}  // namespace

void require_one_series(const LogFile& log, const std::vector<std::string>& conditions,
                        const LossRecords& records, LoggedCurve& curve) {
  const Conditions chosen(log, conditions);
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    const std::string& name = log.names[c];
    if (name == curve.column || name == curve.step_column) continue;
    const Grouping grouping =
        group_by(log, c, records, std::min<std::size_t>(records.size(), 1000));
    if (grouping.groups.size() < 2) continue;
    const Role role = log_columns::role_of(name);
    const bool repeats = 2 * grouping.groups.size() <= records.size();
    if (role == Role::counter || (!repeats && role != Role::run && role != Role::phase)) continue;
    const Series series = series_in(grouping, role, records, curve, chosen.names(c));
    if (series == Series::one) continue;
    const std::string values = values_listed(log, c, records);
    const std::string flag = shell_command({"--where", name + '=' + log.text(records[0].index, c)});
    if (series == Series::several) {
      fail(
          "{}: the column '{}' shows that it mixes several runs, phases or metrics ({}); choose "
          "one, as with {}",
          log.source, name, values, flag);
    }
    if (chosen.names(c)) continue;
    curve.notes.push_back(
        fmt::format("it is read as one training, though its '{}' varies ({}); if those are "
                    "different runs, phases or metrics, choose one, as with {}",
                    name, values, flag));
  }
}

}  // namespace genbound
