#include "reports/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"

namespace genbound {
namespace {

/// Okabe and Ito's colours; the markers and dashes differ too. In the order of Series::Style.
constexpr std::array<std::string_view, 6> styles = {
    "lc rgb '#0072B2' pt 7 dt 1", "lc rgb '#D55E00' pt 4 dt 1",  "lc rgb '#009E73' pt 2 dt 4",
    "lc rgb '#666666' pt 1 dt 2", "lc rgb '#0072B2' pt 10 dt 3", "lc rgb '#000000' pt 13 dt 1"};

/// In the order of Area::Shade.
constexpr std::array<std::string_view, 9> shades = {
    "'#0072B2' fs transparent solid 0.1",  "'#0072B2' fs transparent solid 0.27",
    "'#0072B2' fs transparent solid 0.47", "'#0072B2' fs transparent solid 0.7",
    "'#D55E00' fs transparent solid 0.38", "'#D55E00' fs transparent solid 0.13",
    "'#009E73' fs transparent solid 0.4",  "'#666666' fs transparent solid 0.4",
    "'#aaaaaa' fs transparent pattern 4"};

/// In single quotes gnuplot expands no backquote, macro or escape. The quote itself is joined on,
/// since gnuplot misreads doubled ones in a row. A word joiner keeps its SVG from taking `&#x` for
/// an entity, and `]]>` for markup.
std::string gnuplot_text(std::string_view text) {
  std::string safe = replace_all(one_line(text), "'", R"('."'".')");
  safe = replace_all(replace_all(safe, "&#", "&\u2060#"), "]]>", "]]\u2060>");
  return fmt::format("'{}'", safe);
}

bool is_measured(const Panel& panel) {
  return panel.x == Panel::X::scatter || panel.x == Panel::X::cloud;
}

struct Scale {
  double lo;
  double hi;
  bool logarithmic;
};

/// Fits the values, and the intervals unless they would dwarf them.
Scale y_scale(const Panel& panel) {
  std::set<double> values;
  std::set<double> ends;
  for (const Series& series : panel.series) {
    for (const PlotPoint& point : series.points) {
      values.insert(point.y);
      ends.insert({point.lo, point.hi});
    }
  }
  const bool logarithmic = panel.x != Panel::X::scatter && *values.begin() > 0 &&
                           *values.rbegin() > 20 * *values.begin();
  const auto place = [&](double y) { return logarithmic ? std::log10(y) : y; };
  double lo = place(*values.begin());
  double hi = place(*values.rbegin());
  // Tics could not tell closer values apart, and gnuplot takes smaller ones for 0.
  constexpr double least = 1e-290;
  const double span = hi - lo > std::max(1e-5 * std::abs(hi), least) ? hi - lo
                      : std::abs(hi) > least                         ? std::abs(hi) / 2
                                                                     : 1;
  const double reach = logarithmic ? span / 4 : std::max(span, std::abs(hi));
  const auto near = [lo, hi, reach](double y) { return y >= lo - reach && y <= hi + reach; };
  for (const double end : ends) {
    if (!near(place(end))) continue;
    lo = std::min(lo, place(end));
    hi = std::max(hi, place(end));
  }
  const double pad = 0.12 * std::max(span, hi - lo);
  if (!logarithmic) return {lo - pad, hi + pad, false};
  return {std::pow(10, std::max(lo - pad, -305.0)), std::pow(10, std::min(hi + pad, 305.0)), true};
}

/// 1, 2 or 5 times a power of ten, for at most five intervals: more would let long numbers touch.
double tic_spacing(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 5)));
  for (const double factor : {1, 2, 5}) {
    if (span <= 5 * factor * power) return factor * power;
  }
  return 10 * power;
}

std::string scatter_axis(double lo, double hi) {
  if (lo > 0 && hi > 100 * lo) {
    const double pad = std::pow(hi / lo, 0.05);
    const double decades = std::ceil(std::log10(hi / lo) / 5);
    return fmt::format(
        "set logscale x\nset format x '%g'\nset xrange [{:.16e}:{:.16e}]\nset xtics {:e}\n",
        lo / pad, hi * pad, std::pow(10, decades));
  }
  const double pad = 0.05 * (hi - lo);
  return fmt::format("set xrange [{:.16e}:{:.16e}]\nset xtics {:e}\n", lo - pad, hi + pad,
                     tic_spacing(hi - lo));
}

std::string x_axis(const Panel& panel) {
  std::set<double> xs;
  for (const Series& series : panel.series) {
    for (const PlotPoint& point : series.points) xs.insert(point.x);
  }
  for (const Area& area : panel.areas) {
    for (const Area::Box& box : area.boxes) xs.insert({box.left, box.right});
  }
  const double lo = *xs.begin();
  const double hi = *xs.rbegin();
  if ((is_measured(panel) || panel.x == Panel::X::profile) && hi > lo + 1e-5 * std::abs(hi)) {
    return fmt::format("{}set xlabel {}\n", scatter_axis(lo, hi), gnuplot_text(panel.x_label));
  }
  if (panel.x == Panel::X::continuous && lo < hi) {
    return fmt::format("set xrange [{:.16e}:{:.16e}]\nset xtics {:e}\nset xlabel {}\n", lo, hi,
                       tic_spacing(hi - lo), gnuplot_text(panel.x_label));
  }
  const bool separate = panel.x == Panel::X::cases || is_measured(panel) || lo == hi;
  // The scale is the one that keeps the closest two tics furthest apart.
  double linear_gap = 1;
  double log_gap = 1;
  for (auto x = std::next(xs.begin()); x != xs.end(); ++x) {
    linear_gap = std::min(linear_gap, (*x - *std::prev(x)) / (hi - lo));
    log_gap = std::min(log_gap, std::log(*x / *std::prev(x)) / std::log(hi / lo));
  }
  const bool logarithmic = !separate && lo > 0 && log_gap > linear_gap;
  const double pad =
      logarithmic ? std::pow(hi / lo, 0.1) : std::max(0.1 * (hi - lo), separate ? 0.5 : 0.0);
  std::vector<std::string> tics;
  const std::size_t every = (xs.size() + 7) / 8;
  for (std::size_t i = 0; const double x : xs) {
    if (i++ % every == 0) tics.push_back(fmt::format("'{}' {}", brief(x), x));
  }
  return fmt::format("{}set xrange [{:.16e}:{:.16e}]\nset xtics ({})\nset xlabel {}\n",
                     logarithmic ? "set logscale x\n" : "", logarithmic ? lo / pad : lo - pad,
                     logarithmic ? hi * pad : hi + pad, join(tics, ", "),
                     gnuplot_text(panel.x_label));
}

/// A long title breaks at a comma. Only double quotes can hold a line end.
std::string title_of(const Panel& panel) {
  constexpr std::size_t width = 46;
  const auto cut =
      display_width(panel.title) > width ? panel.title.rfind(", ", width) : std::string::npos;
  if (cut == std::string::npos) return gnuplot_text(shorten(panel.title, width));
  return fmt::format(R"({}."\n".{})", gnuplot_text(panel.title.substr(0, cut + 1)),
                     gnuplot_text(shorten(panel.title.substr(cut + 2), width)));
}

std::vector<std::string> area_plots(const Figure& figure, const Panel& panel, const Scale& y,
                                    std::size_t& block) {
  std::vector<std::string> plots;
  plots.reserve(panel.areas.size());
  for (const Area& area : panel.areas) {
    const std::string sides =
        panel.x == Panel::X::map
            ? "3:1:2:3:4"
            : fmt::format("({:.16e}):1:2:({:.16e}):({:.16e})",
                          y.logarithmic ? std::sqrt(y.lo) * std::sqrt(y.hi) : (y.lo + y.hi) / 2,
                          y.lo, y.hi);
    plots.push_back(fmt::format(
        "'{}.dat' index {} using 1:{} with boxxyerror fc rgb {} noborder title {}", figure.name,
        block++, sides, shades.at(static_cast<std::size_t>(area.shade)), gnuplot_text(area.label)));
  }
  return plots;
}

/// Every so many of the labels, so that at most `room` are left.
std::string map_tics(const std::vector<std::string>& labels, std::size_t room) {
  const std::size_t every = (labels.size() + room - 1) / room;
  std::vector<std::string> tics;
  for (std::size_t i = 0; i < labels.size(); i += every)
    tics.push_back(fmt::format("{} {}", gnuplot_text(replace_all(labels[i], "%", "%%")), i));
  return join(tics, ", ");
}

std::size_t widest(const std::vector<std::string>& labels) {
  std::size_t width = 1;
  for (const std::string& label : labels) width = std::max(width, display_width(label));
  return width;
}

std::string map_script(const Figure& figure, const Panel& panel, std::size_t& block) {
  // In characters, of which a panel has about 38 beside its margins; and in lines.
  const std::size_t across = 38 - std::min<std::size_t>(widest(panel.rows), 20);
  constexpr std::size_t down = 9;
  std::string script = fmt::format(
      "unset grid\nunset label\nset key maxcols 2\nset title {}\nset xlabel {}\nset xrange "
      "[-0.5:{}.5]\n"
      "set yrange [-0.5:{}.5]\nset xtics ({})\nset ytics ({})\n",
      title_of(panel), gnuplot_text(panel.x_label), panel.columns.size() - 1, panel.rows.size() - 1,
      map_tics(panel.columns, std::max<std::size_t>(across / (widest(panel.columns) + 1), 1)),
      map_tics(panel.rows, down));
  std::string labels;
  bool fit = panel.rows.size() <= down;
  for (const Area& area : panel.areas) {
    for (const auto& [left, right, bottom, top, text] : area.boxes) {
      if (text.empty()) continue;
      fit = fit && display_width(text) * panel.columns.size() <= across;
      labels += fmt::format("set label {} at {:g},{:g} center front\n", gnuplot_text(text),
                            (left + right) / 2, (bottom + top) / 2);
    }
  }
  return script + (fit ? labels : "") + "plot " +
         join(area_plots(figure, panel, {}, block), ", \\\n     ") + '\n';
}

std::string panel_script(const Figure& figure, const Panel& panel, std::size_t& block) {
  if (panel.x == Panel::X::map) return map_script(figure, panel, block);
  const Scale y = y_scale(panel);
  std::string script = fmt::format(
      "unset logscale\nset title {}\n{}set yrange [{:.16e}:{:.16e}]\n{}", title_of(panel),
      x_axis(panel), y.lo, y.hi, y.logarithmic ? "set logscale y\n" : "");
  std::vector<std::string> plots = area_plots(figure, panel, y, block);
  for (const Series& series : panel.series) {
    const std::string source = fmt::format("'{}.dat' index {}", figure.name, block++);
    const std::string_view style = styles.at(static_cast<std::size_t>(series.style));
    const bool joined = panel.x != Panel::X::cases && !is_measured(panel) &&
                        series.style < Series::Style::limit && series.points.size() > 1;
    const char* with = !joined                           ? "points"
                       : panel.x == Panel::X::continuous ? "lines"
                                                         : "linespoints";
    if (std::any_of(series.points.begin(), series.points.end(),
                    [](const PlotPoint& p) { return p.lo < p.hi; })) {
      const std::string low = fmt::format("($3 > {0:e} ? $3 : {0:e})", y.lo);
      // Error bars would punch white holes in the shading.
      plots.push_back(
          panel.areas.empty()
              ? fmt::format("{} using 1:2:{}:4 with yerrorbars {} ps 0 notitle", source, low, style)
              : fmt::format("{0} using 1:{1}:(0):(($4 < {2:e} ? $4 : {2:e}) - {1}) with vectors "
                            "nohead {3} notitle",
                            source, low, y.hi, style.substr(0, style.find(" pt"))));
    }
    const bool crowded = panel.x == Panel::X::profile && series.style != Series::Style::event;
    plots.push_back(fmt::format("{} using 1:2 with {} {} lw 1.6 ps {} title {}", source, with,
                                style, crowded ? 0.45 : 0.9, gnuplot_text(series.label)));
  }
  return script + "plot " + join(plots, ", \\\n     ") + '\n';
}

}  // namespace

void Panel::shade(const std::string& label, Area::Shade shade, Area::Box box) {
  auto area = std::find_if(areas.begin(), areas.end(),
                           [&](const Area& other) { return other.shade >= shade; });
  if (area == areas.end() || area->shade != shade) area = areas.insert(area, {label, shade});
  area->boxes.push_back(std::move(box));
}

std::vector<Figure> paginate(const Figure& blank, std::vector<Panel> panels) {
  constexpr std::size_t in_a_figure = 4;
  constexpr std::size_t most_panels = 24;
  std::vector<Figure> figures;
  for (std::size_t p = 0; p < std::min(panels.size(), most_panels); ++p) {
    if (p % in_a_figure == 0) figures.push_back(blank);
    if (p % in_a_figure == 0 && p > 0) figures.back().name += fmt::format("-{}", figures.size());
    figures.back().panels.push_back(std::move(panels[p]));
  }
  if (panels.size() > most_panels) figures.back().caption += " The others are in the table only.";
  return figures;
}

Sheet sheet_of(const Figure& figure) {
  const std::size_t columns = std::min<std::size_t>(figure.panels.size(), 2);
  const std::size_t rows = (figure.panels.size() + 1) / 2;
  return {columns, rows, 430 * columns, figure.panel_height * rows};
}

std::string figure_data(const Figure& figure) {
  std::string data;
  for (const Panel& panel : figure.panels) {
    for (const Area& area : panel.areas) {
      data += fmt::format("# {} ({}): left, right, bottom, top\n", one_line(area.label),
                          one_line(panel.title));
      for (const Area::Box& box : area.boxes)
        data += fmt::format("{} {} {} {}\n", box.left, box.right, box.bottom, box.top);
      data += "\n\n";
    }
    for (const Series& series : panel.series) {
      data += fmt::format("# {} ({}): x, y, low, high\n", one_line(series.label),
                          one_line(panel.title));
      for (const auto& [x, y, lo, hi] : series.points) {
        data += fmt::format("{} {} {} {}\n", x, y, std::max(lo, -1e305), std::min(hi, 1e305));
      }
      data += "\n\n";
    }
  }
  return data;
}

std::string figure_script(const Figure& figure) {
  const auto [columns, rows, width, height] = sheet_of(figure);
  std::string panels;
  std::size_t block = 0;
  for (const Panel& panel : figure.panels) panels += panel_script(figure, panel, block);
  return fmt::format(R"(# Redraw, in this folder, with: gnuplot {name}.gp
reset
set encoding utf8
set border 3 lc rgb '#444444'
set tics nomirror out scale 0.6, 0
set grid ytics lc rgb '#dddddd' lw 0.6 dt 1
set key below horizontal Left reverse samplen 2 height 0.7
set pointintervalbox 0
set format y '%g'
set ylabel {y_label}
do for [pass = 1:(strstrt(GPVAL_TERMINALS, 'pdfcairo') ? 2 : 1)] {{
if (pass == 1) {{
set terminal svg size {width},{height} dynamic noenhanced font 'sans-serif,13' background '#ffffff'
set output '{name}.svg'
}} else {{
set terminal pdfcairo size {width}/100.0,{height}/100.0 noenhanced font 'sans,12'
set output '{name}.pdf'
}}
set multiplot layout {rows},{columns}
{panels}unset multiplot
unset output
}}
)",
                     fmt::arg("name", figure.name),
                     fmt::arg("y_label", gnuplot_text(figure.y_label)), fmt::arg("width", width),
                     fmt::arg("height", height), fmt::arg("rows", rows),
                     fmt::arg("columns", columns), fmt::arg("panels", panels));
}

}  // namespace genbound
