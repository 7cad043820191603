#include "reports/claim_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

/// A cell with its keys as the grid writes them, so that "4 * n" is one value at every n.
struct Tile {
  const Json* cell;
  std::map<std::string, std::string> keys;
  bool mapped = false;
};

std::string value_text(const Json& value) {
  if (value.is_number()) return exact_text(value.get<double>());
  return value.is_string() ? value.get<std::string>() : json_line(value);
}

/// Reads "d=max(n, 4), eta=0.1".
std::map<std::string, std::string> keys_of_series(std::string_view series) {
  std::map<std::string, std::string> keys;
  int depth = 0;
  for (std::size_t start = 0, at = 0; at <= series.size(); ++at) {
    const char c = at < series.size() ? series[at] : ',';
    depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
    if (c != ',' || depth > 0) continue;
    const std::string_view part = trim(series.substr(start, at - start));
    start = at + 1;
    const auto equals = part.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string value(part.substr(equals + 1));
    const auto number = parse_number(value);
    keys.emplace(part.substr(0, equals), number ? exact_text(*number) : value);
  }
  return keys;
}

/// All have the same keys: one that a cell's grid leaves out has its default.
std::vector<Tile> tiles_of(const Json& claim) {
  std::vector<Tile> tiles;
  std::set<std::string> names;
  for (const Json& cell : claim.at("cells")) {
    if (!cell.contains("axis")) continue;
    Tile& tile = tiles.emplace_back(Tile{&cell, keys_of_series(cell.value("series", ""))});
    const auto axis = cell["axis"].get<std::string>();
    tile.keys[axis] = cell.value("axis_expression", value_text(cell.at("params").at(axis)));
    for (const auto& key : tile.keys) names.insert(key.first);
  }
  for (Tile& tile : tiles) {
    for (const std::string& name : names)
      tile.keys.emplace(name, value_text(tile.cell->at("params").value(name, Json("as defined"))));
  }
  return tiles;
}

/// Tiles that differ in two keys alone.
using Slice = std::vector<Tile*>;

/// What a key's value comes to; nothing if it is no number, or not the same all over the slice.
std::optional<double> number_in(const Slice& slice, const std::string& key,
                                const std::string& value) {
  std::optional<double> number = parse_number(value);
  if (number) return number;
  for (const Tile* tile : slice) {
    if (tile->keys.at(key) != value) continue;
    const double own = get_number(tile->cell->at("params"), key);
    if (std::isnan(own) || number.value_or(own) != own) return std::nullopt;
    number = own;
  }
  return number;
}

/// In the order written.
std::vector<std::string> values_in(const Slice& slice, const std::string& key) {
  std::vector<std::string> values;
  std::set<std::string> seen;
  for (const Tile* tile : slice) {
    if (seen.insert(tile->keys.at(key)).second) values.push_back(tile->keys.at(key));
  }
  return values;
}

/// Numbers rise, and anything else stays in the order written.
std::vector<std::string> ordered_values(const Slice& slice, const std::string& key) {
  std::vector<std::string> values = values_in(slice, key);
  std::map<std::string, double> numbers;
  for (const std::string& value : values) {
    const auto number = number_in(slice, key, value);
    if (!number) return values;
    numbers[value] = *number;
  }
  std::stable_sort(values.begin(), values.end(),
                   [&](const auto& a, const auto& b) { return numbers[a] < numbers[b]; });
  return values;
}

struct Plane {
  std::string across;
  std::string up;
  std::vector<Slice> slices;
  /// Its tiles that are in no map yet.
  std::size_t fresh = 0;
};

/// Keeps the slices that are mostly new, and fill most of their rectangle.
Plane plane_of(std::vector<Tile>& tiles, const std::string& across, const std::string& up) {
  std::vector<Slice> slices;
  std::map<std::map<std::string, std::string>, std::size_t> places;
  for (Tile& tile : tiles) {
    auto others = tile.keys;
    others.erase(across);
    others.erase(up);
    const std::size_t place = places.emplace(std::move(others), slices.size()).first->second;
    slices.resize(places.size());
    slices[place].push_back(&tile);
  }
  Plane plane{across, up};
  for (Slice& slice : slices) {
    const std::size_t columns = values_in(slice, across).size();
    const std::size_t rows = values_in(slice, up).size();
    const auto fresh = static_cast<std::size_t>(
        std::count_if(slice.begin(), slice.end(), [](const Tile* tile) { return !tile->mapped; }));
    if (columns < 2 || rows < 2 || slice.size() < 4 || 2 * slice.size() <= columns * rows ||
        2 * fresh < slice.size())
      continue;
    plane.fresh += fresh;
    plane.slices.push_back(std::move(slice));
  }
  return plane;
}

/// The keys that take several values. Those that the grid sweeps come first.
std::vector<std::string> varying_keys(const std::vector<Tile>& tiles) {
  std::set<std::string> swept;
  std::set<std::string> varying;
  for (const Tile& tile : tiles) {
    swept.insert(tile.cell->at("axis").get<std::string>());
    for (const auto& [name, value] : tile.keys) {
      if (value != tiles[0].keys.at(name)) varying.insert(name);
    }
  }
  std::vector<std::string> keys(varying.begin(), varying.end());
  std::stable_partition(keys.begin(), keys.end(),
                        [&](const std::string& key) { return swept.contains(key); });
  return keys;
}

/// The pair of keys that maps most new tiles, in the fewest panels.
Plane best_plane(std::vector<Tile>& tiles) {
  const std::vector<std::string> keys = varying_keys(tiles);
  Plane best;
  for (auto across = keys.begin(); across != keys.end(); ++across) {
    for (auto up = std::next(across); up != keys.end(); ++up) {
      Plane plane = plane_of(tiles, *across, *up);
      if (plane.fresh > best.fresh ||
          (plane.fresh == best.fresh && plane.slices.size() < best.slices.size()))
        best = std::move(plane);
    }
  }
  return best;
}

std::string short_exponent(const std::string& number) {
  return replace_all(replace_all(replace_all(number, "e-0", "e-"), "e+0", "e"), "e+", "e");
}

std::string ratio_in_brief(double x) {
  // A bound that is nearly reached must not read as one that is just reached.
  const char* form = std::abs(x - 1) < 0.06 ? "{:.3g}"
                     : x < 0.01 || x >= 1e4 ? "{:.1g}"
                     : x < 10               ? "{:.2g}"
                                            : "{:.0f}";
  return short_exponent(fmt::format(fmt::runtime(form), x));
}

/// The tightness; or, where no bad event was seen, the limit that it lies under.
std::pair<double, std::string> tightness_of(const Json& cell) {
  const double value = get_number(cell, "tightness");
  if (std::isfinite(value)) return {value, ratio_in_brief(value)};
  const Json limit = cell.value("tightness_interval", Json::array({nullptr, nullptr})).at(1);
  if (!limit.is_number()) return {value, ""};
  return {0, "<" + ratio_in_brief(limit.get<double>())};
}

/// For a vacuous upper bound that holds: how many times the trivial one it is. Otherwise empty.
std::string distance_from_use(const Json& cell) {
  const double trivial = get_number(cell, "trivial");
  const double times = get_number(cell, "bound") / trivial;
  const bool applies = cell.at("verdict") == "holds" && cell.at("vacuous") && trivial > 0;
  return applies && times >= 1 && std::isfinite(times) ? "×" + ratio_in_brief(times) : "";
}

std::pair<std::string, Area::Shade> shade_of(const Json& cell, double tightness) {
  using Shade = Area::Shade;
  const Json& verdict = cell.at("verdict");
  if (verdict == "assumptions-unmet") return {"excluded", Shade::excluded};
  if (verdict == "violated") return {"violated", Shade::violated};
  if (verdict != "holds") return {"undecided", Shade::undecided};
  if (cell.at("vacuous")) return {"vacuous", Shade::vacuous};
  if (tightness >= 0.5) return {"holds, ≥ 0.5", Shade::dark};
  if (tightness >= 0.1) return {"holds, ≥ 0.1", Shade::medium};
  if (tightness >= 0.01) return {"holds, ≥ 0.01", Shade::light};
  return {"holds", Shade::faint};
}

std::string compact_label(const std::string& value, std::size_t width) {
  const auto number = parse_number(value);
  if (!number) {
    const std::string tight = replace_all(replace_all(value, " * ", "·"), " / ", "/");
    return shorten(replace_all(tight, "sqrt(", "√("), width);
  }
  const bool is_round = std::abs(*number) >= 1e5 && round_to_digits(*number, 1) == *number;
  return is_round ? short_exponent(fmt::format("{:.0e}", *number)) : brief(*number);
}

/// A formula among numbers is shown as its number.
void make_labels(std::vector<std::string>& values, const Slice& slice, const std::string& key,
                 std::size_t width) {
  const bool has_number = std::any_of(values.begin(), values.end(), [](const std::string& value) {
    return parse_number(value).has_value();
  });
  for (std::string& value : values) {
    const auto number = has_number ? number_in(slice, key, value) : std::nullopt;
    value = compact_label(number ? exact_text(*number) : value, width);
  }
}

/// The keys that tell it from the plane's other panels; if it is the only one, all that are fixed.
std::string slice_title(const Slice& slice, const Plane& plane) {
  std::vector<std::string> parts;
  for (const auto& key : slice[0]->keys) {
    const bool varies =
        std::any_of(plane.slices.begin(), plane.slices.end(),
                    [&](const Slice& other) { return other[0]->keys.at(key.first) != key.second; });
    if (key.first != plane.across && key.first != plane.up && (varies || plane.slices.size() == 1))
      parts.push_back(key.first + "=" + compact_label(key.second, 30));
  }
  return join(parts, ", ");
}

Panel map_panel(const Slice& slice, const Plane& plane) {
  Panel panel{.title = slice_title(slice, plane),
              .x_label = plane.across,
              .x = Panel::X::map,
              .columns = ordered_values(slice, plane.across),
              .rows = ordered_values(slice, plane.up)};
  const auto place = [](const std::vector<std::string>& values, const std::string& value) {
    return static_cast<double>(std::find(values.begin(), values.end(), value) - values.begin());
  };
  std::vector<const Json*> cells;
  for (const Tile* tile : slice) {
    constexpr double half = 0.48;
    const double x = place(panel.columns, tile->keys.at(plane.across));
    const double y = place(panel.rows, tile->keys.at(plane.up));
    auto [tightness, text] = tightness_of(*tile->cell);
    if (const std::string far = distance_from_use(*tile->cell); !far.empty()) text = far;
    const auto [label, shade] = shade_of(*tile->cell, tightness);
    panel.shade(
        label, shade,
        {x - half, x + half, y - half, y + half, shade == Area::Shade::excluded ? "" : text});
    cells.push_back(tile->cell);
  }
  panel.interest = interest_of(cells);
  make_labels(panel.columns, slice, plane.across, 14);
  make_labels(panel.rows, slice, plane.up, 16);
  return panel;
}

}  // namespace

double interest_of(const std::vector<const Json*>& cells) {
  const auto any = [&](const char* verdict) {
    return std::any_of(cells.begin(), cells.end(),
                       [&](const Json* cell) { return cell->at("verdict") == verdict; });
  };
  const auto count = static_cast<double>(cells.size());
  return (any("violated") ? 2 : 0) + (any("holds") ? 1 : 0) + count / (count + 1);
}

std::vector<Figure> claim_maps(const Json& claim, const std::string& stem) {
  constexpr int most_planes = 4;
  std::vector<Tile> tiles = tiles_of(claim);
  std::vector<Figure> figures;
  for (int number = 1; number <= most_planes; ++number) {
    const Plane plane = best_plane(tiles);
    if (plane.slices.empty()) break;
    std::vector<Panel> panels;
    bool has_distance = false;
    for (const Slice& slice : plane.slices) {
      panels.push_back(map_panel(slice, plane));
      for (Tile* tile : slice) {
        tile->mapped = true;
        has_distance = has_distance || !distance_from_use(*tile->cell).empty();
      }
    }
    const Figure blank{
        .name = fmt::format("{}-map{}", stem, number == 1 ? "" : std::to_string(number)),
        .caption =
            fmt::format("Tightness over {} and {}: the side that should be smaller, divided "
                        "by the other. At 1 the bound is reached.{}",
                        plane.across, plane.up,
                        has_distance ? " “×3” marks a bound that is 3 times the trivial one." : ""),
        .y_label = plane.up,
        .panel_height = 360};
    for (Figure& figure : paginate(blank, std::move(panels))) figures.push_back(std::move(figure));
  }
  return figures;
}

}  // namespace genbound
