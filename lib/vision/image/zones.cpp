#include "vision/image/zones.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <span>
#include <system_error>

#include "core/error.h"
#include "core/text.h"
#include "vision/image/decode.h"
#include "vision/image/grid.h"
#include "vision/image/resample.h"

namespace ldv::vision {
namespace {

[[noreturn]] void refuse_zone(absl::string_view zone, const std::string& cause) {
  throw Error(
      Error::Kind::kSetting,
      "zones: \"" + std::string(zone) + "\" " + cause +
          ". Write name:x,y,x,y,x,y with coordinates from 0 to 1, and ; between zones; or auto.");
}

double parse_coordinate(absl::string_view zone, absl::string_view text) {
  double value = 0;
  if (!absl::SimpleAtod(text, &value)) {
    refuse_zone(zone, "has \"" + std::string(text) + "\" where a number should be");
  }
  if (value >= 0 && value <= 1) return value;
  refuse_zone(zone, "has the coordinate " + std::string(text) + ", which is outside the picture");
}

bool has_area(const std::vector<Point>& polygon) {
  const Point origin = polygon.front();
  return std::ranges::adjacent_find(polygon, [&](Point a, Point b) {
           return std::abs((a.x - origin.x) * (b.y - origin.y) -
                           (a.y - origin.y) * (b.x - origin.x)) > 1e-9;
         }) != polygon.end();
}

Zone parse_zone(absl::string_view text) {
  const std::size_t colon = text.rfind(':');
  Zone zone{std::string(absl::StripAsciiWhitespace(text.substr(0, colon)))};
  if (colon == absl::string_view::npos || zone.name.empty()) refuse_zone(text, "has no name");
  const std::vector<absl::string_view> numbers =
      absl::StrSplit(text.substr(colon + 1), absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty());
  if (numbers.size() % 2 != 0) refuse_zone(text, "has an x without a y");
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    zone.polygon.push_back(
        {parse_coordinate(text, numbers[i]), parse_coordinate(text, numbers[i + 1])});
  }
  if (zone.polygon.size() < 3) refuse_zone(text, "has fewer than three corners");
  if (!has_area(zone.polygon)) refuse_zone(text, "has all its corners on one line");
  return zone;
}

std::vector<absl::string_view> parts_of(std::string_view text) {
  return absl::StrSplit(absl::string_view(text.data(), text.size()), ';', absl::SkipWhitespace());
}

bool is_convex(const std::vector<Point>& polygon) {
  std::size_t clockwise = 0;
  std::size_t anticlockwise = 0;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const auto [a, b, c] = std::array{polygon[i], polygon[(i + 1) % polygon.size()],
                                      polygon[(i + 2) % polygon.size()]};
    const double turn = (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
    clockwise += turn > 1e-9 ? 1 : 0;
    anticlockwise += turn < -1e-9 ? 1 : 0;
  }
  return std::max(clockwise, anticlockwise) == polygon.size();
}

void add_distances(absl::string_view text, std::vector<Zone>& zones) {
  const auto require = [&](bool holds, const char* cause) {
    if (holds) return;
    throw Error(Error::Kind::kSetting, "distances: \"" + std::string(text) + "\" " + cause +
                                           ". Write name:7,50,7,50 with the metres along each side "
                                           "of that zone, from its first corner on.");
  };
  const std::size_t colon = text.rfind(':');
  const auto zone = std::ranges::find(
      zones, std::string(absl::StripAsciiWhitespace(text.substr(0, colon))), &Zone::name);
  require(colon != absl::string_view::npos && zone != zones.end(), "names no zone that is drawn");
  require(zone->distances.empty(), "names a zone for the second time");
  require(zone->polygon.size() == 4 && is_convex(zone->polygon),
          "is for a zone that does not have four corners which all point outwards");
  double total = 0;
  for (const absl::string_view number :
       absl::StrSplit(text.substr(colon + 1), absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    double& metres = zone->distances.emplace_back();
    require(absl::SimpleAtod(number, &metres) && metres >= 0.1 && metres <= 1e4,
            "has a length that is no number from 0.1 to 10000");
    total += metres;
  }
  require(zone->distances.size() == 4, "does not have four lengths");
  require(2.001 * std::ranges::max(zone->distances) < total,
          "has a side that is longer than the other three together");
}

bool contains(const std::vector<Point>& polygon, Point point) {
  bool inside = false;
  Point from = polygon.back();
  for (const Point to : polygon) {
    if ((from.y > point.y) != (to.y > point.y) &&
        point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y)) {
      inside = !inside;
    }
    from = to;
  }
  return inside;
}

std::span<std::uint8_t> pixels_of(LumaPlane& plane) {
  return {plane.row(0), index_of(0, plane.height(), plane.width())};
}

std::vector<std::uint8_t> read_mask_file(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  std::ifstream in;
  if (!error) in.open(file, std::ios::binary);
  if (!error && !in) error.assign(errno, std::generic_category());
  if (!error && size > 100'000'000) error = std::make_error_code(std::errc::file_too_large);
  if (error) {
    throw Error(Error::Kind::kNotFound, "mask " + file.string() +
                                            " cannot be read: " + error.message() +
                                            ". Name a PNG file in which non-zero is road.");
  }
  return {std::istreambuf_iterator<char>(in), {}};
}

}  // namespace

bool is_automatic(std::string_view zones) { return lower(trim(zones)) == "auto"; }

std::vector<Zone> parse_zones(std::string_view text, std::string_view distances) {
  const bool is_drawn = !is_automatic(text) && lower(trim(text)) != "none";
  std::vector<Zone> zones;
  for (const absl::string_view part : parts_of(is_drawn ? text : "")) {
    Zone zone = parse_zone(part);
    if (std::ranges::count(zones, zone.name, &Zone::name) > 0) {
      refuse_zone(part, "has the name of an earlier zone");
    }
    zones.push_back(std::move(zone));
  }
  for (const absl::string_view part : parts_of(distances)) add_distances(part, zones);
  return zones;
}

LumaPlane load_mask(const std::filesystem::path& file) {
  const std::vector<std::uint8_t> bytes = read_mask_file(file);
  LumaPlane mask;
  if (const auto fault = decode_luma(bytes, mask)) {
    throw Error(Error::Kind::kInput,
                "mask " + file.string() + ": " + fault->detail + ". Save it as a PNG file.");
  }
  const std::uint8_t brightest = std::ranges::max(pixels_of(mask));
  if (brightest == 0) {
    throw Error(Error::Kind::kInput,
                "mask " + file.string() + " is all black, so it leaves no road. Paint it white.");
  }
  // Lossy formats leave specks in the black.
  const bool is_png = bytes.front() == 0x89;
  const int speck = is_png ? 0 : brightest / 8;
  for (std::uint8_t& pixel : pixels_of(mask)) pixel = pixel > speck ? 1 : 0;
  return rasterise(mask.view(), std::min(mask.width(), 2 * kGridWidth),
                   std::min(mask.height(), 2 * kGridHeight));
}

LumaPlane rasterise(const Zone& zone, int width, int height) {
  LumaPlane grid(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      grid.row(y)[x] = contains(zone.polygon, {(x + 0.5) / width, (y + 0.5) / height}) ? 1 : 0;
    }
  }
  if (std::ranges::max(pixels_of(grid)) == 0) {
    const Point corner = zone.polygon.front();
    grid.row(std::min(static_cast<int>(corner.y * height),
                      height - 1))[std::min(static_cast<int>(corner.x * width), width - 1)] = 1;
  }
  return grid;
}

LumaPlane rasterise(LumaView mask, int width, int height) {
  LumaPlane white(mask.width, mask.height);
  for (int y = 0; y < mask.height; ++y) {
    std::transform(mask.row(y), mask.row(y) + mask.width, white.row(y),
                   [](std::uint8_t pixel) { return pixel != 0 ? 255 : 0; });
  }
  LumaPlane grid;
  resample(white.view(), width, height, grid);
  const int enough = std::clamp<int>(std::ranges::max(pixels_of(grid)), 1, 128);
  for (std::uint8_t& cell : pixels_of(grid)) cell = cell >= enough ? 1 : 0;
  return grid;
}

}  // namespace ldv::vision
