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
  /// `limit` marks values that are only known to lie below the point, and `event` a moment.
  enum class Style { first, second, third, reference, limit, event };
  std::string label;
  Style style;
  std::vector<PlotPoint> points;
};

/// Shaded rectangles, with one entry in the key.
struct Area {
  /// The first four are ever darker, for a bound that holds ever more tightly.
  enum class Shade { faint, light, medium, dark, violated, suspect, undecided, vacuous, excluded };
  /// Except in a map, it has the whole height of its panel.
  struct Box {
    double left;
    double right;
    double bottom = 0;
    double top = 1;
    std::string text;
  };
  std::string label;
  Shade shade;
  std::vector<Box> boxes;
};

struct Panel {
  std::string title;
  std::string x_label;
  /// A few settings, each with a tic; numbered cases, which no line should join; time; a
  /// measured value, for a cloud of points; many settings; the columns of a map; or a measured
  /// value again, where y may span powers of ten.
  enum class X { settings, cases, continuous, scatter, profile, map, cloud } x = X::settings;
  std::vector<Series> series;
  std::vector<Area> areas;
  /// A map's labels, at 0, 1, 2, …
  std::vector<std::string> columns;
  std::vector<std::string> rows;
  /// The panel that has most of this opens the page.
  double interest = 0;

  /// Adds the box to the area of that shade, which is made if it is new.
  void shade(const std::string& label, Area::Shade shade, Area::Box box);
};

/// Up to four panels with one y label. All text is plain, never markup.
struct Figure {
  /// The stem of its files; it must be safe in a file name.
  std::string name;
  std::string caption;
  std::string y_label;
  std::vector<Panel> panels;
  /// In pixels, with its title and key.
  std::size_t panel_height = 330;
};

/// Copies of `blank` that hold the panels, or the first two dozen of them.
std::vector<Figure> paginate(const Figure& blank, std::vector<Panel> panels);

/// How a figure is drawn: its panels in equal cells, row by row, on so many pixels.
struct Sheet {
  std::size_t columns;
  std::size_t rows;
  std::size_t width;
  std::size_t height;
};
Sheet sheet_of(const Figure& figure);

/// The text of NAME.dat, and of NAME.gp, which draws NAME.svg and NAME.pdf from it.
std::string figure_data(const Figure& figure);
std::string figure_script(const Figure& figure);

}  // namespace genbound
