#include "camera/catalog/positions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "camera/pattern.h"
#include "camera/words.h"
#include "core/text.h"

namespace ldv::camera {
namespace {

using Pair = std::pair<double, double>;

constexpr double kEarthRadius = 6378137;
constexpr double kDegrees = 180 / std::numbers::pi;

// Also "47,6" in a typed format, "122.3 W", and degrees with minutes and seconds.
std::optional<double> degrees_in(const Cell& cell) {
  if (cell.number && cell.text.find(',') == std::string::npos) return cell.number;
  static const Pattern pattern(
      R"(^([NSEW-]?)\+?\s*(\d+(?:[.,]\d+)?)\s*(?:\xc2[\xb0\xba]\s*)"
      R"((?:(\d+(?:[.,]\d+)?)\s*(?:'|\xe2\x80[\xb2\x99])\s*)"
      R"((?:(\d+(?:[.,]\d+)?)\s*(?:"|''|\xe2\x80[\xb3\x9d])?)?)?)?\s*([NSEW]?)$)");
  const auto parts = pattern.find(cell.text);
  if (parts.empty()) return cell.number;
  const auto number = [&](int group) {
    std::string text(parts[group]);
    std::ranges::replace(text, ',', '.');
    return parse_number(text).value_or(0);
  };
  const double size = number(2) + number(3) / 60 + number(4) / 3600;
  return contains_any(lower(parts[1]) + lower(parts[5]), {"-", "s", "w"}) ? -size : size;
}

// Two numbers, bare or in brackets, or a point in WKT or GeoJSON.
std::optional<Pair> pair_in(const Cell& cell) {
  static const Pattern pattern(
      R"(^(?:(?:SRID=\d+;)?(?:MULTI)?POINT\s*Z?\s*|\{[^\[]*"coordinates"\s*:\s*)?[(\[\s]*)"
      R"((-?\d+\.?\d*)(?:\s*[,;]\s*|\s+)(-?\d+\.?\d*)(?:[\s,;]+-?[\d.]+)?[)\]\s]*(?:[^\[]*\})?$)");
  if (cell.text.find('.') == std::string::npos || cell.type != Cell::Type::kText)
    return std::nullopt;
  const auto parts = pattern.find(cell.text);
  if (parts.empty()) return std::nullopt;
  return Pair{parse_number(parts[1]).value_or(0), parse_number(parts[2]).value_or(0)};
}

// No road camera stands nearer to a pole.
bool is_inhabited(double lat) { return lat > -56 && lat < 72; }

struct Fit {
  std::size_t valid = 0;
  std::size_t inhabited = 0;
};

Fit fit_of(const PositionColumns& columns) {
  Fit fit;
  for (std::size_t row = 0; row < columns.lat->cells.size(); ++row) {
    if (const auto position = columns.at(row)) {
      ++fit.valid;
      fit.inhabited += is_inhabited(position->lat) ? 1 : 0;
    }
  }
  return fit;
}

bool holds(const PositionColumns& columns) {
  return fit_of(columns).valid * 2 > columns.lat->filled();
}

// Whether they tell of the same places, and not, say, of a camera and of the end of its road.
bool agree(const PositionColumns& one, const PositionColumns& other) {
  constexpr double kNear = 0.01;  // About a kilometre.
  std::size_t both = 0;
  std::size_t near = 0;
  for (std::size_t row = 0; row < one.lat->cells.size(); ++row) {
    const auto a = one.at(row);
    const auto b = other.at(row);
    if (!a || !b) continue;
    ++both;
    if (std::abs(a->lat - b->lat) < kNear && std::abs(a->lon - b->lon) < kNear) ++near;
  }
  return near * 10 > both * 8;
}

// Keeps the order that the names or the format give, unless the numbers plainly speak against it.
PositionColumns oriented(PositionColumns columns) {
  PositionColumns swapped = columns;
  std::swap(swapped.lat, swapped.lon);
  swapped.lon_first = !columns.lon_first;
  const Fit fit = fit_of(columns);
  const Fit other = fit_of(swapped);
  const std::size_t margin = std::max(fit.valid, other.valid) / 10;
  if (other.inhabited > fit.inhabited + margin) columns = swapped;
  if (other.inhabited > fit.inhabited + margin || fit.inhabited > other.inhabited + margin) {
    columns.guessed = false;
  }
  return columns;
}

bool says_lat(std::string_view name) {
  return has_word(name, {"lat", "breite", "breitengrad", "breedtegraad", "breidd"}) ||
         contains_any(lower(name), {"latitud"});
}

bool says_lon(std::string_view name) {
  return has_word(name, {"lon", "lng", "long", "laenge", "länge", "längengrad", "lengtegraad",
                         "lengd"}) ||
         contains_any(lower(name), {"longitud"});
}

template <typename Test>
std::vector<const Column*> columns_named(const Table& table, Test test) {
  std::vector<const Column*> found;
  for (const Column& column : table.columns()) {
    if (column.filled() > 0 && test(column.name)) found.push_back(&column);
  }
  // The fullest and most plainly named first, so that a latitude meets its own longitude.
  std::ranges::sort(found, {}, [](const Column* column) {
    return std::tuple(!is_any(lower(column->name), {"lat", "lon"}),
                      column->name.starts_with("parent."), -static_cast<double>(column->filled()),
                      plain_name(column->name).size(), std::string_view(column->name));
  });
  return found;
}

// "a.coordinates.0" and "a.coordinates.1", or "x" and "y" in any such pair of names.
const Column* partner(const Table& table, const Column& column, char own, char other) {
  for (std::size_t at = column.name.size(); at-- > 0;) {
    if (lower(column.name.substr(at, 1))[0] != own) continue;
    std::string name = column.name;
    name[at] = other;
    if (const Column* found = table.find_whole(name)) return found;
  }
  return nullptr;
}

// Where the names say which is which.
void add_named(const Table& table, std::vector<PositionColumns>& found) {
  const auto lats =
      columns_named(table, [](auto& name) { return says_lat(name) && !says_lon(name); });
  const auto lons =
      columns_named(table, [](auto& name) { return says_lon(name) && !says_lat(name); });
  for (std::size_t i = 0; i < std::min(lats.size(), lons.size()); ++i) {
    found.push_back({lats[i], lons[i]});
  }
  const auto says_x = [](const std::string& name) {
    return has_word(name, {"x", "coordx", "xcoord", "posx", "xpos"});
  };
  for (const Column* x : columns_named(table, says_x)) {
    if (const Column* y = partner(table, *x, 'x', 'y')) found.push_back(oriented({y, x}));
  }
}

// GeoJSON, KML and WKT put the longitude first. People, GeoRSS and GML put it last.
void add_pairs(const Table& table, std::vector<PositionColumns>& found) {
  const auto lat_first = [](const std::string& name) {
    return contains_any(lower(name), {"latl", "lat_l", "geo_point"});
  };
  auto firsts = columns_named(table, [](auto& name) { return name.ends_with(".0"); });
  std::stable_partition(firsts.begin(), firsts.end(),
                        [](const Column* first) { return first->name.ends_with("coordinates.0"); });
  for (const Column* first : firsts) {
    const Column* second = partner(table, *first, '0', '1');
    const bool fractional = std::ranges::any_of(
        first->cells, [](const Cell& cell) { return cell.text.find('.') != std::string::npos; });
    if (second == nullptr || !fractional) continue;
    found.push_back(oriented(lat_first(first->name) ? PositionColumns{first, second}
                                                    : PositionColumns{second, first}));
  }
  for (const Column* both : columns_named(table, [](auto& /*name*/) { return true; })) {
    const auto sample = std::ranges::find_if_not(both->cells, &Cell::empty);
    if (pair_in(*sample) || says_lat(both->name) || has_word(both->name, {"coordinates"})) {
      found.push_back(PositionColumns::of(*both, *both));
    }
  }
}

// Degrees are given to three decimals or more.
bool looks_like_degrees(const Column& column) {
  const auto precise = std::ranges::count_if(column.cells, [](const Cell& cell) {
    const std::size_t point = cell.text.find_first_of(".,");
    const auto number = point != std::string::npos ? degrees_in(cell) : std::nullopt;
    return number && std::abs(*number) <= 180 && cell.text.size() - point > 3;
  });
  return static_cast<std::size_t>(precise) * 10 > column.cells.size() * 7;
}

void add_unnamed(const Table& table, std::vector<PositionColumns>& found) {
  const Column* first = nullptr;
  for (const Column& column : table.columns()) {
    if (!looks_like_degrees(column)) continue;
    if (first == nullptr) first = &column;
    // A catalogue may give the same coordinate twice.
    if (std::ranges::equal(column.cells, first->cells, [](const Cell& a, const Cell& b) {
          return std::abs(a.number.value_or(0) - b.number.value_or(0)) < 1 || a.empty() ||
                 b.empty() || a.number == 0 || b.number == 0;
        })) {
      continue;
    }
    return found.push_back(oriented({.lat = first, .lon = &column, .guessed = true}));
  }
}

// A national grid has metres too, but its own origin. So only the geometry of a document that names
// Web Mercator is taken as that, and only numbers too large for any grid as TMDD's millionths.
void add_other_units(const Table& table, std::vector<PositionColumns>& found) {
  const auto is_huge = [](const Cell& cell) { return std::abs(cell.number.value_or(0)) > 2.1e7; };
  for (PositionColumns columns : std::vector(found)) {
    if (table.is_mercator() && contains_any(lower(columns.lat->name), {"geom"})) {
      columns.unit = PositionColumns::Unit::kMercator;
      found.push_back(columns);
    } else if (says_lat(columns.lat->name) && (std::ranges::any_of(columns.lat->cells, is_huge) ||
                                               std::ranges::any_of(columns.lon->cells, is_huge))) {
      columns.unit = PositionColumns::Unit::kMillionths;
      found.push_back(columns);
    }
  }
}

}  // namespace

PositionColumns PositionColumns::of(const Column& lat, const Column& lon) {
  if (&lat != &lon) return {&lat, &lon};
  const auto sample = std::ranges::find_if_not(lat.cells, &Cell::empty);
  const bool is_wkt = sample != lat.cells.end() && contains_any(lower(sample->text), {"point"});
  const bool is_kml = lat.name.ends_with(".coordinates");
  return oriented(
      {&lat, &lon, is_wkt || is_kml || contains_any(plain_name(lat.name), {"lonlat", "lnglat"})});
}

PositionColumns PositionColumns::find(const Table& table, bool by_values) {
  std::vector<PositionColumns> found;
  add_named(table, found);
  add_pairs(table, found);
  add_other_units(table, found);
  if (by_values) add_unnamed(table, found);
  const auto best = std::ranges::find_if(found, holds);
  if (best != found.end()) {
    PositionColumns columns = *best;
    std::ranges::copy_if(found, std::back_inserter(columns.spares), [&](const auto& other) {
      return &other != &*best && !other.guessed && agree(columns, other);
    });
    return columns;
  }
  // Columns that are named so are kept even if they hold rubbish, which can then be reported.
  return !found.empty() && says_lat(found[0].lat->name) ? found[0] : PositionColumns{};
}

std::optional<Position> PositionColumns::in_any(std::size_t row) const {
  std::optional<Position> position = at(row);
  for (const PositionColumns& spare : spares) {
    if (!position) position = spare.at(row);
  }
  return position;
}

std::optional<Position> PositionColumns::at(std::size_t row) const {
  if (lat == nullptr) return std::nullopt;
  std::optional<Pair> pair;
  if (lat == lon) {
    pair = pair_in(lat->cells[row]);
    if (pair && lon_first) std::swap(pair->first, pair->second);
  } else if (const auto north = degrees_in(lat->cells[row]), east = degrees_in(lon->cells[row]);
             north && east) {
    pair = {*north, *east};
  }
  if (!pair || *pair == Pair{0, 0}) return std::nullopt;
  Position position{pair->first, pair->second};
  if (unit == Unit::kMillionths) position = {position.lat / 1e6, position.lon / 1e6};
  if (unit == Unit::kMercator) {
    const auto rounded = [](double degrees) { return std::round(degrees * 1e7) / 1e7; };
    position = {rounded(std::atan(std::sinh(position.lat / kEarthRadius)) * kDegrees),
                rounded(position.lon / kEarthRadius * kDegrees)};
  }
  if (std::abs(position.lat) > 90 || std::abs(position.lon) > 180) return std::nullopt;
  return position;
}

}  // namespace ldv::camera
