#pragma once

#include <string>
#include <vector>

namespace genbound {

struct PlotPoint {
  double x;
  double y;
  /// Its interval.
  double lo;
  double hi;
};

struct Series {
  /// `limit` marks values that are only known to lie below the point.
  enum class Style { first, second, third, reference, limit };
  std::string label;
  Style style;
  std::vector<PlotPoint> points;
};

struct Panel {
  std::string title;
  std::string x_label;
  /// Whether x only numbers separate cases, which no line should join.
  bool separate = false;
  std::vector<Series> series;
};

/// Up to `panels_per_figure` panels with one y label. All text is plain, never markup.
struct Figure {
  /// The stem of its files; it must be safe in a file name.
  std::string name;
  std::string caption;
  std::string y_label;
  std::vector<Panel> panels;
};

inline constexpr std::size_t panels_per_figure = 4;

/// The text of NAME.dat, and of NAME.gp, which draws NAME.svg and NAME.pdf from it.
std::string figure_data(const Figure& figure);
std::string figure_script(const Figure& figure);

}  // namespace genbound
