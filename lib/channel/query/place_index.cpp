#include "channel/query/place_index.h"

#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry/algorithms/comparable_distance.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include <algorithm>

#include "core/geography.h"

namespace ldv::channel {
namespace {

namespace geometry = boost::geometry;

// On a sphere of radius 1.
using Point = geometry::model::point<double, 3, geometry::cs::cartesian>;
using Entry = std::pair<Point, PlaceIndex::Id>;

// Far more than a chord and distance_km() can differ by rounding.
constexpr double kMargin = 1e-9;

Point point_of(Place place) {
  constexpr double kRadians = std::numbers::pi / 180;
  const double ring = std::cos(place.latitude * kRadians);
  return {ring * std::cos(place.longitude * kRadians), ring * std::sin(place.longitude * kRadians),
          std::sin(place.latitude * kRadians)};
}

double chord_between(const Point& a, const Point& b) {
  return std::sqrt(geometry::comparable_distance(a, b));
}

double chord_of(double km) {
  return 2 * std::sin(std::clamp(km / kEarthRadiusKm, 0.0, std::numbers::pi) / 2) + kMargin;
}

Point moved(const Point& point, double by) {
  return {point.get<0>() + by, point.get<1>() + by, point.get<2>() + by};
}

}  // namespace

struct PlaceIndex::Tree {
  geometry::index::rtree<Entry, geometry::index::rstar<16>> entries;
};

PlaceIndex::PlaceIndex(std::span<const std::pair<Place, Id>> places) {
  std::vector<Entry> entries;
  entries.reserve(places.size());
  for (const auto& [place, id] : places) entries.emplace_back(point_of(place), id);
  tree_ = std::make_unique<Tree>(Tree{{entries.begin(), entries.end()}});
}

PlaceIndex::~PlaceIndex() = default;

void PlaceIndex::add_within(Place centre, double km, std::vector<Id>& ids) const {
  const Point middle = point_of(centre);
  const double reach = chord_of(km);
  const geometry::model::box<Point> box(moved(middle, -reach), moved(middle, reach));
  tree_->entries.query(geometry::index::intersects(box),
                       boost::make_function_output_iterator([&](const Entry& entry) {
                         if (chord_between(middle, entry.first) <= reach)
                           ids.push_back(entry.second);
                       }));
}

bool PlaceIndex::add_nearest(Place centre, double km, std::size_t count,
                             std::vector<Id>& ids) const {
  const Point middle = point_of(centre);
  const double reach = chord_of(km);
  std::vector<std::pair<double, Id>> found;
  for (std::size_t asked = count + 1; asked < tree_->entries.size(); asked *= 2) {
    found.clear();
    tree_->entries.query(geometry::index::nearest(middle, static_cast<unsigned>(asked)),
                         boost::make_function_output_iterator([&](const Entry& entry) {
                           found.emplace_back(chord_between(middle, entry.first), entry.second);
                         }));
    std::ranges::sort(found);
    if (found.back().first > reach) break;
    std::size_t end = std::max<std::size_t>(count, 1);
    while (end < found.size() && found[end].first - found[end - 1].first < kMargin) ++end;
    if (end == found.size()) continue;
    for (std::size_t i = 0; i < end; ++i) ids.push_back(found[i].second);
    return true;
  }
  add_within(centre, km, ids);
  return false;
}

}  // namespace ldv::channel
