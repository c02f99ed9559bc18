#include "vision/evaluation/report.h"

#include <absl/strings/str_format.h>
#include <png.h>

#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>

#include "camera/recording/folder.h"
#include "core/error.h"
#include "vision/image/resample.h"
#include "vision/sensor/sensor_input.h"

namespace ldv::vision {
namespace {

constexpr int kSheetColumns = 4;
constexpr int kMostOnSheet = 24;
constexpr int kMostOfOneCamera = 4;  // Its mistakes come in runs, and would fill the sheet.
constexpr int kCaptionHeight = 38;

std::size_t count_right(std::span<const Outcome> outcomes) {
  return std::ranges::count_if(outcomes,
                               [](const Outcome& one) { return one.level() == one.label.level; });
}

// How far its value lies from its label's range. A jam with no value comes after the wrong ones.
double miss_of(const Outcome& outcome) {
  if (!outcome.score) return outcome.label.level == 0 ? 0 : 1e-6;
  const SensorRules rules;
  const std::array bounds = {0.0, rules.medium_threshold, rules.high_threshold, 1.0};
  const double value = outcome.value().value_or(0);
  return std::max(bounds.at(outcome.label.level) - value,
                  value - bounds.at(outcome.label.level + 1));
}

void draw_tile(const Outcome& outcome, cv::Mat tile) {
  Decoded picture = outcome.last_frame.view();
  camera::Frame::Content content;
  if (outcome.last_frame.empty()) {
    content = camera::read_still(outcome.path);
    if (const auto* frame = std::get_if<camera::VideoFrame>(&content)) {
      picture = LumaView{frame->luma.data(), frame->width, frame->height, frame->width};
    }
    if (const auto* still = std::get_if<camera::Picture>(&content)) picture = decode(still->bytes);
  }
  if (const auto* view = std::get_if<LumaView>(&picture); view != nullptr && !view->empty()) {
    LumaPlane small;
    resample(*view, kFineWidth, kFineHeight, small);
    cv::Mat(kFineHeight, kFineWidth, CV_8U, small.row(0)).copyTo(tile.rowRange(0, kFineHeight));
  }
  const auto write = [&](const std::string& text, int line) {
    cv::putText(tile, text, {3, kFineHeight + 15 * line}, cv::FONT_HERSHEY_SIMPLEX, 0.4, 255, 1,
                cv::LINE_AA);
  };
  const auto value = outcome.value();
  write(outcome.label.file + ": " + (value ? absl::StrFormat("%.2f", *value) : outcome.status), 2);
  write(outcome.camera->id + ", labelled " + std::string(kLevelNames.at(outcome.label.level)), 1);
}

std::string to_png(const cv::Mat& grey) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(grey.cols),
                  .height = static_cast<png_uint_32>(grey.rows),
                  .format = PNG_FORMAT_GRAY};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, grey.data, 0, nullptr) == 0) {
    throw Error(Error::Kind::kWrite, std::string("cannot make the sheet: ") + &image.message[0]);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

std::string confusion_table(std::string_view title, std::span<const Outcome> outcomes) {
  std::map<std::size_t, std::array<int, kLevelNames.size() + 1>> rows;
  for (const Outcome& one : outcomes) {
    ++rows[one.label.level].at(one.level().value_or(kLevelNames.size()));
  }
  std::string text = absl::StrFormat("%s: %d of %d right\n", std::string(title),
                                     count_right(outcomes), outcomes.size());
  text += "  labelled    low  medium    high  no value\n";
  for (const auto& [level, counts] : rows) {
    absl::StrAppendFormat(&text, "  %-8s %6d %7d %7d %9d\n", std::string(kLevelNames.at(level)),
                          counts[0], counts[1], counts[2], counts[3]);
  }
  return text;
}

std::optional<Scale> suggest_scale(std::span<const Outcome> outcomes) {
  constexpr int kLeastOfAKind = 3;
  constexpr std::size_t kLeastGain = 2;
  constexpr int kSteps = 20;
  constexpr int kNarrowest = 4;  // Steps. A narrower scale would turn noise into levels.
  std::array<int, 2> kinds{};
  for (const Outcome& one : outcomes) kinds.at(one.label.level == 0 ? 0 : 1) += one.score ? 1 : 0;
  if (std::ranges::min(kinds) < kLeastOfAKind) return std::nullopt;

  // From the widest scale to the narrowest, so that of equally good ones the mildest is taken.
  Scale best;
  camera::Camera trial;
  for (int width = kSteps; width >= kNarrowest; --width) {
    for (int first = 0; first + width <= kSteps; ++first) {
      trial.clear_at = static_cast<double>(first) / kSteps;
      trial.jam_at = static_cast<double>(first + width) / kSteps;
      const std::size_t right = std::ranges::count_if(outcomes, [&](const Outcome& one) {
        return one.score && level_at(on_camera_scale(*one.score, trial)) == one.label.level;
      });
      if (right > best.right) best = {*trial.clear_at, *trial.jam_at, right};
    }
  }
  return best.right >= count_right(outcomes) + kLeastGain ? std::optional(best) : std::nullopt;
}

std::optional<std::string> sheet_of_mistakes(std::span<const Outcome> outcomes) {
  std::multimap<double, const Outcome*, std::greater<>> by_miss;
  for (const Outcome& one : outcomes) {
    if (miss_of(one) > 0) by_miss.emplace(miss_of(one), &one);
  }
  if (by_miss.empty()) return std::nullopt;
  const bool of_one_camera = outcomes.front().camera == outcomes.back().camera;
  std::vector<const Outcome*> worst;
  std::map<std::size_t, int> shown;
  for (const auto& [miss, one] : by_miss) {
    const bool has_room = of_one_camera || ++shown[one->label.camera] <= kMostOfOneCamera;
    if (has_room && std::ssize(worst) < kMostOnSheet) worst.push_back(one);
  }
  const cv::Size tile(kFineWidth, kFineHeight + kCaptionHeight);
  const auto count = static_cast<int>(worst.size());
  const cv::Mat sheet = cv::Mat::zeros((count + kSheetColumns - 1) / kSheetColumns * tile.height,
                                       std::min(count, kSheetColumns) * tile.width, CV_8U);
  for (int i = 0; i < count; ++i) {
    const cv::Point corner(i % kSheetColumns * tile.width, i / kSheetColumns * tile.height);
    draw_tile(*worst[i], sheet(cv::Rect(corner, tile)));
  }
  return to_png(sheet);
}

}  // namespace ldv::vision
