#include "reports/loss_curves.hpp"

namespace genbound {

Panel curves_panel(const Json& curves, std::string title, std::string time_unit) {
  Panel panel{
      .title = std::move(title), .x_label = std::move(time_unit), .x = Panel::X::continuous};
  for (std::size_t c = 0; c < curves.size(); ++c) {
    Series series{c == 0 ? "real labels" : "random labels",
                  c == 0 ? Series::Style::first : Series::Style::second};
    const Json& steps = curves.at(c).at("steps");
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Json& loss = curves[c].at("losses").at(i);
      if (!loss.is_null()) series.points.push_back({steps.at(i), loss, loss, loss});
    }
    if (!panel.series.empty() && panel.series.back().style == series.style) series.label.clear();
    if (!series.points.empty()) panel.series.push_back(std::move(series));
  }
  return panel;
}

std::vector<Figure> fitting_figures(std::vector<Panel> panels) {
  std::erase_if(panels, [](const Panel& panel) { return panel.series.empty(); });
  return paginate(
      {"fitting", "The training loss on the real labels, and on each set of random ones.",
       "training loss"},
      std::move(panels));
}

}  // namespace genbound
