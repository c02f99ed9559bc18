#include "vision/sensor/overlay.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/handle.h"
#include "core/value.h"

namespace ldv::vision {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_DUPLEX;
constexpr double kRoadOpacity = 0.22;

cv::Scalar colour_of(const Annotation::Source& source, double alpha) {
  if (source.level == "low") return {30, 170, 80, alpha};
  if (source.level == "medium") return {240, 165, 20, alpha};
  if (source.level == "high") return {225, 45, 40, alpha};
  return {130, 130, 130, alpha};
}

std::vector<cv::Point> outline_of(const Annotation::Source& source, cv::Size size) {
  std::vector<cv::Point> outline;
  outline.reserve(source.polygon.size());
  for (const Point& point : source.polygon) {
    outline.emplace_back(cvRound(std::clamp(point.x, 0.0, 1.0) * (size.width - 1)),
                         cvRound(std::clamp(point.y, 0.0, 1.0) * (size.height - 1)));
  }
  return outline;
}

void add_patch(const cv::Mat& rgba, cv::Point at, cv::Size size, std::vector<Patch>& patches) {
  const cv::Rect inside = cv::Rect(at, rgba.size()) & cv::Rect({}, size);
  if (inside.empty()) return;
  Patch patch{inside.x, inside.y, inside.width, inside.height};
  patch.argb.reserve(inside.area());
  for (const cv::Vec4b& pixel : cv::Mat_<cv::Vec4b>(rgba(inside - at))) {
    patch.argb.push_back(std::uint32_t{pixel[3]} << 24 | pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
  }
  patches.push_back(std::move(patch));
}

// The road within the source's zone, and the zone's outline.
void add_area(const Annotation::Source& source, const cv::Mat& road, std::vector<Patch>& patches) {
  cv::Mat alpha = road.clone();
  if (!source.polygon.empty()) {
    const std::vector<std::vector<cv::Point>> outline = {outline_of(source, road.size())};
    cv::Mat inside = cv::Mat::zeros(road.size(), CV_8U);
    cv::fillPoly(inside, outline, 255);
    alpha &= inside;
    cv::polylines(alpha, outline, true, 255, std::max(road.rows / 240, 1), cv::LINE_AA);
  }
  const cv::Rect bounds = cv::boundingRect(alpha);
  if (bounds.empty()) return;
  cv::Mat rgba(bounds.size(), CV_8UC4, colour_of(source, 0));
  cv::insertChannel(alpha(bounds), rgba, 3);
  add_patch(rgba, bounds.tl(), road.size(), patches);
}

// The font has ASCII alone, so other letters are transliterated.
std::string label_of(const Annotation::Source& source) {
  std::string label =
      own(g_str_to_ascii(own(g_utf8_make_valid(source.name.c_str(), -1)).get(), "C")).get();
  if (!label.empty()) label += ": ";
  if (!source.value) return label + source.status;
  return label + source.level + " " + to_text(std::round(*source.value * 100) / 100);
}

// Labels are stacked from the bottom left, since cameras write their own captions at the top.
void add_label(const Annotation::Source& source, int row, cv::Size size,
               std::vector<Patch>& patches) {
  const int letter = std::max(size.height / 28, 9);
  const int thickness = std::max(letter / 14, 1);
  const int margin = letter / 2;
  const double scale = cv::getFontScaleFromHeight(kFont, letter, thickness);
  const std::string label = label_of(source);
  const int width = cv::getTextSize(label, kFont, scale, thickness, nullptr).width;
  cv::Mat rgba(letter + 2 * margin, width + 2 * margin, CV_8UC4, colour_of(source, 235));
  cv::putText(rgba, label, {margin, margin + letter - 1}, kFont, scale, cv::Scalar::all(255),
              thickness, cv::LINE_AA);
  add_patch(rgba, {margin, size.height - (row + 1) * (rgba.rows + margin)}, size, patches);
}

}  // namespace

bool Annotation::Source::operator==(const Source& other) const {
  const auto same = [](Point a, Point b) { return a.x == b.x && a.y == b.y; };
  return name == other.name && status == other.status && level == other.level &&
         value == other.value && std::ranges::equal(polygon, other.polygon, same);
}

bool Annotation::operator==(const Annotation& other) const {
  return sources == other.sources && road.width() == other.road.width() &&
         road.height() == other.road.height() &&
         std::equal(road.row(0), road.row(road.height()), other.road.row(0));
}

std::vector<Patch> draw_annotation(const Annotation& annotation, int width, int height) {
  const cv::Size size(width, height);
  cv::Mat road = cv::Mat::zeros(size, CV_8U);
  if (LumaPlane grid = annotation.road; !grid.empty()) {
    cv::resize(cv::Mat(grid.height(), grid.width(), CV_8U, grid.row(0)), road, size);
    road *= kRoadOpacity;
  }
  std::vector<Patch> patches;
  for (const Annotation::Source& source : annotation.sources) add_area(source, road, patches);
  int row = static_cast<int>(annotation.sources.size());
  for (const Annotation::Source& source : annotation.sources) {
    add_label(source, --row, size, patches);
  }
  return patches;
}

}  // namespace ldv::vision
