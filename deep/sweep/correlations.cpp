#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "deep/sweep/summary.hpp"
#include "theory/correlation.hpp"

namespace genbound::deep {
namespace {

/// The points that a score needs, and its interval.
struct Fewest {
  std::size_t for_score;
  std::size_t for_interval;
};
/// Two points always lie on a line, and three on a plane. Most resamples of a handful have three
/// distinct points or fewer, where a partial correlation is ±1 whatever the data.
constexpr Fewest fewest_points{3, 3};
constexpr Fewest fewest_points_given_loss{4, 8};

/// One line of the correlation table.
struct Question {
  const Group* group;
  bool accurate_only;
  std::string target;
  std::string measure;
};

/// Each configuration's mean over its seeds, which is what the paper correlates.
struct Points {
  std::vector<double> measure, target, loss;
  std::size_t runs = 0;
};

Points points_of(const Question& question, const Plan& plan, const Json& runs) {
  auto lists = by_seed(plan.design, question.group->members);
  if (lists.size() == 1) {  // only the seed varies, so each run is a point
    lists.clear();
    for (const std::size_t member : question.group->members) lists.push_back({member});
  }
  Points points;
  for (const std::vector<std::size_t>& seeds : lists) {
    double measure = 0;
    double target = 0;
    double loss = 0;
    std::size_t count = 0;
    for (const std::size_t member : seeds) {
      const Json& run = runs.at(member);
      const double x = get_number(run, question.measure);
      const double y = get_number(run, question.target);
      if (!std::isfinite(x) || !std::isfinite(y)) continue;
      if (question.accurate_only && get_number(run, "test_accuracy") < least_accuracy) continue;
      measure += x;
      target += y;
      loss += get_number(run, "train_loss");
      ++count;
    }
    if (count == 0) continue;
    points.measure.push_back(measure / static_cast<double>(count));
    points.target.push_back(target / static_cast<double>(count));
    points.loss.push_back(loss / static_cast<double>(count));
    points.runs += count;
  }
  return points;
}

using Resamples = std::vector<Multiplicities>;

/// The score of the points, and its 95% interval over resamples of them.
void put_score(Json& row, const std::string& name, const Resamples& resamples, Fewest fewest,
               const std::function<double(const Multiplicities&)>& score, const char* otherwise) {
  const std::size_t points = resamples.at(0).size();
  const auto needs = [](std::size_t count) {
    return fmt::format("it needs {} configurations or more", count);
  };
  const bool enough = points >= fewest.for_score;
  const double value = enough ? score(Multiplicities(points, 1)) : undefined;
  put_number(row, name, value, enough ? otherwise : needs(fewest.for_score));
  row[name + "_interval"] = {nullptr, nullptr};
  if (std::isnan(value)) return;
  if (points < fewest.for_interval) {
    row[name + "_interval_reason"] = needs(fewest.for_interval);
    return;
  }
  std::vector<double> scores(resamples.size());
  std::transform(resamples.begin(), resamples.end(), scores.begin(), score);
  const Percentiles found = percentiles(std::move(scores));
  row[name + "_interval"] = {json_number(found.interval.lo), json_number(found.interval.hi)};
  row[name + "_undefined_resamples"] = found.undefined_scores;
}

Json answer(const Question& question, const Points& points, const Resamples& resamples) {
  const std::size_t n = points.measure.size();
  Json row{{"group", question.group->name},
           {"subset", question.accurate_only ? "accurate" : "all"},
           {"target", question.target},
           {"measure", question.measure},
           {"n", n},
           {"runs", points.runs}};
  const RankedPairs ranks(points.measure, points.target);
  const char* constant = "the measure or the target is constant";
  put_score(
      row, "pearson", resamples, fewest_points,
      [&](const Multiplicities& times) { return pearson(points.measure, points.target, times); },
      constant);
  put_score(
      row, "spearman", resamples, fewest_points,
      [&](const Multiplicities& times) { return ranks.spearman(times); }, constant);
  put_score(
      row, "kendall", resamples, fewest_points,
      [&](const Multiplicities& times) { return ranks.kendall(times); }, constant);
  put_score(
      row, "partial", resamples, fewest_points_given_loss,
      [&](const Multiplicities& times) {
        return partial_correlation(points.measure, points.target, points.loss, times);
      },
      "the training loss leaves nothing of the measure or of the target");
  return row;
}

/// The paper's rows go with the groups by name. If they are as many but named otherwise, they go in
/// order, so that a smaller design can stand beside them.
Json papers_row(const Plan& plan, const Group& group) {
  const Json& rows = plan.head.at("paper").at("rows");
  const bool all_named = std::all_of(rows.begin(), rows.end(), [&](const Json& row) {
    return std::any_of(
        plan.design.groups.begin(), plan.design.groups.end(),
        [&](const Group& other) { return row.value("group", Json()) == other.name; });
  });
  if (rows.size() == plan.design.groups.size() && !all_named)
    return rows[&group - plan.design.groups.data()];
  for (const Json& row : rows) {
    if (row.value("group", Json()) == group.name) return row;
  }
  return Json::object();
}

Json group_json(const Group& group, const Json& runs) {
  std::size_t done = 0;
  std::size_t accurate = 0;
  std::size_t memorised = 0;
  for (const std::size_t member : group.members) {
    const Json& run = runs.at(member);
    if (run.at("status") != "done") continue;
    ++done;
    accurate += get_number(run, "test_accuracy") >= least_accuracy ? 1 : 0;
    memorised += run.value("noise_memorised", Json()) == true ? 1 : 0;
  }
  Json json{{"name", group.name},
            {"members", group.members},
            {"done", done},
            {"accurate", accurate},
            {"noise_memorised", memorised}};
  for (const std::string field : {"train_loss", "noise_loss", "test_accuracy"}) {
    std::vector<double> values;
    for (const std::size_t member : group.members) {
      const double value = get_number(runs[member], field);
      if (std::isfinite(value)) values.push_back(value);
    }
    put_number(
        json, fmt::format("mean_{}", field),
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()),
        "no run has one");
  }
  return json;
}

}  // namespace

Json correlations_of(const Plan& plan, const Json& runs,
                     const std::vector<std::string>& baselines) {
  std::vector<std::string> measures{"ref",
                                    "train_loss",
                                    "ref_no_init",
                                    "ref_no_noise",
                                    "ref_no_signal",
                                    "ref_eval_init",
                                    "ref_batch_init",
                                    "ref_no_noise_eval_init",
                                    "ref_no_noise_batch_init"};
  measures.insert(measures.end(), baselines.begin(), baselines.end());
  Json groups = Json::array();
  std::vector<Question> questions;
  for (const Group& group : plan.design.groups) {
    groups.push_back(group_json(group, runs));
    groups.back()["paper"] = papers_row(plan, group);
    for (const bool accurate_only : {false, true}) {
      for (const char* target : {"test_accuracy", "accuracy_gap"}) {
        for (const std::string& measure : measures) {
          questions.push_back({&group, accurate_only, target, measure});
        }
      }
    }
  }
  // Drawing resamples costs more than scoring them, so lists of one length share theirs.
  std::vector<Points> points;
  std::map<std::size_t, Resamples> resamples;
  for (const Question& question : questions) {
    const std::size_t n = points.emplace_back(points_of(question, plan, runs)).measure.size();
    const Resampler resampler(n, {}, 1);
    Resamples& drawn = resamples[n];
    while (drawn.size() < default_resamples) drawn.push_back(resampler.draw(drawn.size()));
  }
  std::vector<Json> rows(questions.size());
  parallel_for(rows.size(), [&](std::size_t q) {
    rows[q] = answer(questions[q], points[q], resamples.at(points[q].measure.size()));
    const Json paper = papers_row(plan, *questions[q].group);
    if (questions[q].target == "test_accuracy" && paper.contains(questions[q].measure)) {
      rows[q]["paper_pearson"] = paper[questions[q].measure];
    }
  });
  return {{"least_accuracy", least_accuracy}, {"groups", groups}, {"correlations", rows}};
}

}  // namespace genbound::deep
