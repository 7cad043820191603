#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/content.hpp"
#include "reports/experiment_section.hpp"
#include "reports/html.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::escape;
using html::tag;
using html::text;

/// The cells that differ only in Δ: a row of the paper's table, and a panel of its figures.
struct Line {
  std::string name;
  std::vector<const Json*> cells;
};

std::vector<Line> lines_of(const Json& result) {
  std::vector<Line> lines;
  for (const Json& cell : result.at("cells")) {
    std::vector<std::string> settings;
    for (const std::string key : result.at("varying")) {
      if (key == "seed" || key == "parts" || key == "micro-batch") continue;
      settings.push_back(
          fmt::format("{}={}", key, setting_text(members_of(result, cell).at(0)->at(key))));
    }
    const std::string name = join(settings, ", ");
    if (find_named(lines, name) == nullptr) lines.push_back({name, {}});
    find_named(lines, name)->cells.push_back(&cell);
  }
  return lines;
}

std::string delta_text(const Json& cell) {
  return fmt::format("Δ = {}", setting_text(cell.at("micro-batch")));
}

Series curve(const Json& cell, const std::string& field, std::string label, Series::Style style) {
  Series series{std::move(label), style, {}};
  for (const Json& step : cell.at("steps")) {
    const double y = get_number(step, field);
    const double sd = get_number(step, field + "_sd");
    const double half = std::isfinite(sd) ? sd : 0;
    if (std::isfinite(y)) series.points.push_back({step.at("images"), y, y - half, y + half});
  }
  return series;
}

std::vector<Figure> curves(const Json& result, const std::string& field, Figure blank) {
  std::vector<Panel> panels;
  for (const Line& line : lines_of(result)) {
    Panel panel{.title = line.name, .x_label = "training images so far", .x = Panel::X::continuous};
    for (std::size_t c = 0; c < line.cells.size(); ++c) {
      panel.series.push_back(curve(*line.cells[c], field, delta_text(*line.cells[c]),
                                   static_cast<Series::Style>(c % 3)));
    }
    if (field == "g_zero_one") {
      const Json* smallest = *std::min_element(
          line.cells.begin(), line.cells.end(),
          [](const Json* a, const Json* b) { return a->at("micro-batch") < b->at("micro-batch"); });
      panel.series.push_back(curve(*smallest, "bound", "bound", Series::Style::reference));
    }
    std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
    if (!panel.series.empty()) panels.push_back(std::move(panel));
  }
  blank.caption +=
      fmt::format(" Means over seeds, ± one standard deviation. Scale: {}.", scale_text(result));
  blank.panel_height = 400;
  return paginate(blank, std::move(panels));
}

std::string spread(const Json& object, const std::string& key, int digits = 3) {
  const double mean = get_number(object, key);
  const double sd = get_number(object, key + "_sd");
  if (!std::isfinite(mean)) return "–";
  const std::string number = replace_all(fmt::format("{:.{}f}", mean, digits), "-", "−");
  return tag("span", std::isfinite(sd) ? fmt::format("{} ± {:.{}f}", number, sd, digits) : number,
             "number");
}

/// A row for each line, and a column for each number of parts.
std::string by_parts(const Json& result, const std::function<std::string(const Json&)>& content) {
  const std::vector<Line> lines = lines_of(result);
  std::vector<std::vector<std::string>> rows{{""}};
  for (const Line& line : lines) {
    rows.push_back({escape(line.name)});
    for (const Json* cell : line.cells) {
      const std::string heading = fmt::format("{}<small>{}</small>", escape(delta_text(*cell)),
                                              counted(cell->at("parts"), "part"));
      const auto column = static_cast<std::size_t>(
          std::find(rows[0].begin(), rows[0].end(), heading) - rows[0].begin());
      if (column == rows[0].size()) rows[0].push_back(heading);
      rows.back().resize(rows[0].size());
      rows.back()[column] = content(*cell);
    }
  }
  for (auto& row : rows) row.resize(rows[0].size());
  return html::table(rows);
}

std::string accuracy_cell(const Json& cell) {
  std::string markup = spread(cell, "test_accuracy") +
                       tag("small", fmt::format("from {}", spread(cell, "first_test_accuracy")));
  if (cell.at("paper").contains("test_accuracy")) {
    markup +=
        tag("small", fmt::format("paper {}", spread(cell["paper"], "test_accuracy")), "paper");
  }
  return markup;
}

std::string g_cell(const Json& cell) {
  return spread(cell, "g_zero_one_max") +
         tag("small", fmt::format("under the training's loss {}", spread(cell, "g_loss_max", 4)));
}

std::string g_section(const Json& result) {
  std::size_t steps = 0;
  std::size_t above = 0;
  for (const Json& run : result.at("runs")) {
    if (run.at("status") != "done") continue;
    steps += run.at("parts").get<std::size_t>();
    above += run.at("steps_above_bound").get<std::size_t>();
  }
  return tag("h2", "G, which the theorems bound") +
         tag("p",
             "G = |R<sub>old</sub> − R<sub>new</sub>| − |R̂<sub>old</sub> − R̂<sub>new</sub>| for "
             "the models "
             "before and after a micro-batch. R̂ is the risk on all that a model has seen, and R is "
             "estimated "
             "on the test images, with labels as noisy as the training set's. The table has each "
             "run's "
             "largest G under the 0-1 loss, as a mean over seeds.") +
         by_parts(result, g_cell) +
         tag("p",
             fmt::format("G reached Corollary 1's bound in {} of {}. That is the bound for the 0-1 "
                         "loss, with δ = {} "
                         "for each model; the test set's own sampling error is not allowed for.",
                         above, counted(steps, "step"), text(result, "delta")),
             "notice");
}

std::string choices() {
  std::string items;
  for (const char* choice :
       {"The epochs are those of each step, over all the images that have arrived. A schedule "
        "starts again at each step.",
        "The weights and the optimiser's state carry over from step to step.",
        "The images arrive in an order drawn from the seed. Only whole micro-batches arrive, so a "
        "few images may be left over.",
        "The MSE is between the logits and a one-hot label. The theorems need a bounded loss, "
        "which it is not, so the bound is shown for the 0-1 loss only.",
        "A noisy label is one of the other classes, drawn once. Test accuracy is against clean "
        "labels, after the last step."}) {
    items += tag("li", choice);
  }
  return tag("h2", "Choices that the paper leaves open") + tag("ul", items);
}

Json steps_of(const Json& result) {
  Json rows = Json::array();
  for (const Json& run : result.at("runs")) {
    Json settings = Json::object();
    for (const std::string name : result.at("varying")) settings[name] = run.at(name);
    settings["micro-batch"] = run.at("micro-batch");
    for (std::size_t t = 0; const Json& step : run.value("steps", Json::array())) {
      rows.push_back(settings);
      rows.back()["step"] = t++;
      rows.back().update(step);
    }
  }
  return rows;
}

}  // namespace

ReportContent online_report(const Json& result) {
  std::vector<Figure> figures =
      curves(result, "test_accuracy",
             {"accuracy", "Test accuracy after each micro-batch.", "test accuracy", {}});
  const std::size_t of_accuracy = figures.size();
  for (Figure& figure : curves(result, "g_zero_one",
                               {"g",
                                "G at each micro-batch, and Corollary 1's bound at the smallest Δ.",
                                "G under the 0-1 loss",
                                {}})) {
    figures.push_back(std::move(figure));
  }
  const auto page = [&result, of_accuracy](const std::vector<std::string>& drawn) {
    const auto middle = drawn.begin() + static_cast<std::ptrdiff_t>(of_accuracy);
    return html::page(text(result, "title"),
                      experiment_opening(result) + tag("h2", "Test accuracy") +
                          tag("p",
                              "After the last micro-batch, and under it after the first part: the "
                              "mean ± standard deviation over seeds.",
                              "quiet") +
                          by_parts(result, accuracy_cell) + join({drawn.begin(), middle}, "") +
                          g_section(result) + join({middle, drawn.end()}, "") + choices() +
                          experiment_closing(result, {"train_accuracy", "test_accuracy",
                                                      "g_zero_one_max", "g_loss_max"}));
  };
  return {{{"runs.csv", runs_csv(result.at("runs"))}, {"steps.csv", scalars_csv(steps_of(result))}},
          std::move(figures),
          page};
}

}  // namespace genbound
