#include "reports/report.hpp"

#include "io/error.hpp"
#include "io/files.hpp"
#include "io/result_folder.hpp"
#include "reports/claim_figures.hpp"
#include "reports/gnuplot.hpp"
#include "reports/html.hpp"
#include "reports/pages.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

namespace fs = std::filesystem;

std::string figure_markup(const Figure& figure, const fs::path& folder,
                          const std::string& problem) {
  const fs::path svg = folder / (figure.name + ".svg");
  if (!fs::exists(svg)) return html::tag("p", "No figure: " + html::escape(problem) + ".", "quiet");
  const std::string caption = html::escape(figure.caption);
  return html::tag("figure",
                   html::tag("div", html::embedded_svg(read_text(svg), caption), "scroll") +
                       html::tag("figcaption", caption),
                   figure.panels.size() == 1 ? "narrow" : "");
}

std::string write_claims_report(const Json& result, const fs::path& folder) {
  const Json& claims = result.at("claims");
  write_atomically(folder / "claims.csv", claims_csv(claims));
  write_atomically(folder / "cells.csv", cells_csv(claims));
  std::vector<Figure> figures;
  std::vector<std::size_t> owners;
  for (std::size_t c = 0; c < claims.size(); ++c) {
    for (Figure& figure : claim_figures(claims[c], html::slug(claims[c], c)))
      figures.push_back(std::move(figure));
    owners.resize(figures.size(), c);
  }
  std::string problem = draw_figures(figures, folder / "figures");
  std::vector<std::string> markup(claims.size());
  for (std::size_t f = 0; f < figures.size(); ++f)
    markup[owners[f]] += figure_markup(figures[f], folder / "figures", problem);
  write_atomically(folder / "report.html", claims_page(result, markup));
  return problem;
}

}  // namespace

std::string write_report(const fs::path& folder) {
  const Json result = read_result(folder);
  try {
    if (result.at("kind") != "simulate") return write_claims_report(result, folder);
    write_atomically(folder / "quantities.csv", quantities_csv(result.at("quantities")));
    write_atomically(folder / "report.html", simulation_page(result));
    return "";
  } catch (const Json::exception& error) {
    fail("{}: not a whole genbound result: {}", (folder / "result.json").string(), error.what());
  }
}

}  // namespace genbound
