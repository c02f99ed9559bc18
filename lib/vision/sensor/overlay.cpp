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

std::vector<cv::Point> outline_of(const std::vector<Point>& polygon, cv::Size size) {
  std::vector<cv::Point> outline;
  outline.reserve(polygon.size());
  for (const Point& point : polygon) {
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

// The road within the source's polygon.
void add_area(const Annotation::Source& source, const cv::Mat& road, bool outlined,
              std::vector<Patch>& patches) {
  cv::Mat alpha = road.clone();
  if (!source.polygon.empty()) {
    const std::vector<std::vector<cv::Point>> outline = {outline_of(source.polygon, road.size())};
    cv::Mat inside = cv::Mat::zeros(road.size(), CV_8U);
    cv::fillPoly(inside, outline, 255);
    alpha &= inside;
    if (outlined)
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

int letter_height(cv::Size picture) { return std::max(picture.height / 28, 9); }

cv::Mat lettering(const std::string& text, const cv::Scalar& colour, int letter) {
  const int thickness = std::max(letter / 14, 1);
  const int margin = letter / 2;
  const double scale = cv::getFontScaleFromHeight(kFont, letter, thickness);
  const int width = cv::getTextSize(text, kFont, scale, thickness, nullptr).width;
  cv::Mat rgba(letter + 2 * margin, width + 2 * margin, CV_8UC4, colour);
  cv::putText(rgba, text, {margin, margin + letter - 1}, kFont, scale, cv::Scalar::all(255),
              thickness, cv::LINE_AA);
  return rgba;
}

// Labels are stacked from the bottom left, since cameras write their own captions at the top.
void add_label(const Annotation::Source& source, int row, cv::Size size,
               std::vector<Patch>& patches) {
  const int margin = letter_height(size) / 2;
  const cv::Mat rgba = lettering(label_of(source), colour_of(source, 235), letter_height(size));
  add_patch(rgba, {margin, size.height - (row + 1) * (rgba.rows + margin)}, size, patches);
}

// Centred below a point, and moved as far as it takes to be whole.
void add_caption(const std::string& text, const cv::Scalar& colour, cv::Point top, cv::Size size,
                 std::vector<Patch>& patches) {
  const cv::Mat rgba = lettering(text, colour, letter_height(size) * 4 / 5);
  add_patch(rgba,
            {std::max(std::min(top.x - rgba.cols / 2, size.width - rgba.cols), 0),
             std::min(top.y, size.height - rgba.rows)},
            size, patches);
}

// In the middle of a carriageway: its arrow, if it has a heading, and its level.
void add_arrow(const Annotation::Source& carriageway, cv::Size size, std::vector<Patch>& patches) {
  if (carriageway.polygon.empty()) return;
  const cv::Moments area = cv::moments(outline_of(carriageway.polygon, size));
  if (area.m00 <= 0) return;
  cv::Point middle(cvRound(area.m10 / area.m00), cvRound(area.m01 / area.m00));
  const cv::Point2d way(carriageway.heading.x * size.width, carriageway.heading.y * size.height);
  if (std::isnormal(cv::norm(way))) {
    const int letter = letter_height(size);
    const cv::Point centre(2 * letter, 2 * letter);
    const cv::Point half = way * (1.5 * letter / cv::norm(way));
    cv::Mat rgba = cv::Mat::zeros(4 * letter, 4 * letter, CV_8UC4);
    cv::arrowedLine(rgba, centre - half, centre + half, cv::Scalar::all(255), letter / 3 + 3,
                    cv::LINE_AA, 0, 0.35);
    cv::arrowedLine(rgba, centre - half, centre + half, colour_of(carriageway, 255), letter / 3,
                    cv::LINE_AA, 0, 0.35);
    add_patch(rgba, middle - centre, size, patches);
    middle.y += std::abs(half.y) + letter;
  }
  add_caption(carriageway.level, colour_of(carriageway, 235), middle, size, patches);
}

void add_stopped(const std::vector<Point>& outline, cv::Size size, std::vector<Patch>& patches) {
  const cv::Scalar colour(200, 30, 220, 255);
  const int thickness = std::max(size.height / 160, 2);
  const cv::Rect box = cv::boundingRect(outline_of(outline, size)) -
                       cv::Point(thickness, thickness) + cv::Size(2 * thickness, 2 * thickness);
  cv::Mat rgba(box.size(), CV_8UC4, colour);
  rgba(cv::Rect(thickness, thickness, box.width - 2 * thickness, box.height - 2 * thickness)) = 0;
  add_patch(rgba, box.tl(), size, patches);
  add_caption("stopped", colour, {box.x + box.width / 2, box.y + box.height}, size, patches);
}

}  // namespace

bool Annotation::operator==(const Annotation& other) const {
  return sources == other.sources && carriageways == other.carriageways &&
         stopped == other.stopped && road.width() == other.road.width() &&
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
  // Zones that the user has drawn come before the carriageways that were found.
  const bool is_whole = std::ranges::all_of(
      annotation.sources, [](const auto& source) { return source.polygon.empty(); });
  const auto differs = [&](const Annotation::Source& one) {
    return annotation.sources.empty() || one.level != annotation.sources[0].level;
  };
  const bool by_carriageway = is_whole && std::ranges::any_of(annotation.carriageways, differs);
  for (const Annotation::Source& area :
       by_carriageway ? annotation.carriageways : annotation.sources) {
    if (!by_carriageway || !area.polygon.empty()) add_area(area, road, !by_carriageway, patches);
  }
  for (const Annotation::Source& one : annotation.carriageways) add_arrow(one, size, patches);
  for (const auto& outline : annotation.stopped) {
    if (!outline.empty()) add_stopped(outline, size, patches);
  }
  int row = static_cast<int>(annotation.sources.size());
  for (const Annotation::Source& source : annotation.sources) {
    add_label(source, --row, size, patches);
  }
  return patches;
}

}  // namespace ldv::vision
