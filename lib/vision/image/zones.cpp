#include "vision/image/zones.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <span>
#include <system_error>

#include "core/error.h"
#include "vision/image/decode.h"
#include "vision/image/grid.h"
#include "vision/image/resample.h"

namespace ldv::vision {
namespace {

[[noreturn]] void refuse_zone(absl::string_view zone, const std::string& cause) {
  throw Error(Error::Kind::kSetting,
              "zones: \"" + std::string(zone) + "\" " + cause +
                  ". Write name:x,y,x,y,x,y with coordinates from 0 to 1, and ; between zones.");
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
  Zone zone{std::string(absl::StripAsciiWhitespace(text.substr(0, colon))), {}};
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

std::vector<Zone> parse_zones(std::string_view text) {
  std::vector<Zone> zones;
  for (const absl::string_view part :
       absl::StrSplit(absl::string_view(text.data(), text.size()), ';', absl::SkipWhitespace())) {
    Zone zone = parse_zone(part);
    if (std::ranges::count(zones, zone.name, &Zone::name) > 0) {
      refuse_zone(part, "has the name of an earlier zone");
    }
    zones.push_back(std::move(zone));
  }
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
