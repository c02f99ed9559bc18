#include "camera/recording/video_series.h"

#include <algorithm>

#include "core/value.h"

namespace ldv::camera {
namespace {

// Names are cut to whole seconds, and some recorders repeat a few at the start of each file.
constexpr Time kUsualOverlap = 5 * kSecond;

}  // namespace

VideoSeries::VideoSeries(const std::vector<std::filesystem::path>& files, const Dating& dating,
                         VideoBackend& video, Tally& tally)
    : video_(video), tally_(tally), start_(dating.start), time_(dating.start) {
  NameClock clock(dating.zone);
  for (const std::filesystem::path& path : files) {
    std::error_code error;
    File file{path, std::filesystem::file_size(path, error)};
    if (error) file.size = 0;
    if (dating.is_auto) file.start = clock.read(path.filename().string());
    if (dating.is_auto && !file.start) file.start = time_in_container(path);
    file.order = file.start.value_or(files_.empty() ? kNever : files_.back().order);
    total_size_ += static_cast<double>(file.size);
    files_.push_back(std::move(file));
  }
  std::ranges::stable_sort(files_, {}, &File::order);
  const auto undated = std::ranges::find_if(files_, [](const File& file) { return !file.start; });
  if (!dating.is_auto || undated == files_.end()) return;
  tally_.drop("no-time", [&] {
    return "the video \"" + undated->path.string() +
           "\" has no time in its name or its container, so it " +
           (undated == files_.begin() ? "starts in 1970" : "follows the one before it") +
           ". Name it as in 2026-03-02_08-00-00, or set start-time to a time.";
  });
}

std::optional<Time> VideoSeries::time_in_container(const std::filesystem::path& path) const {
  try {
    const auto reader = video_.read_file(path, Pictures::kSmallLuma);
    reader->next();
    return reader->facts().recorded_at;
  } catch (const CameraError&) {
    return std::nullopt;  // It is told when its turn comes.
  }
}

std::optional<Frame> VideoSeries::next() {
  if (files_.empty()) return std::nullopt;
  Frame::Content content = read();
  if (std::holds_alternative<ClipEnd>(content) || std::holds_alternative<Fault>(content)) {
    reader_.reset();
    finished_size_ += static_cast<double>(files_.front().size);
    files_.pop_front();
    duration_ = 0;
  }
  return Frame{.time = time_, .content = std::move(content)};
}

void VideoSeries::open(const File& file) {
  start_ = file.start.value_or(time_ + step_);
  if (const Time overlap = time_ - start_; overlap > kUsualOverlap) {
    tally_.drop("out-of-order", [&] {
      return "the video \"" + file.path.string() + "\" starts " +
             to_text(std::round(to_seconds(overlap))) +
             " s before the one before it ends, and that much of it is left out. Give each camera "
             "its own folder, or set start-time to a time to play them end to end.";
    });
  }
  time_ = std::max(time_, start_);
  reader_ = video_.read_file(file.path, Pictures::kSmallLuma);
}

Frame::Content VideoSeries::read() {
  try {
    if (!reader_) open(files_.front());
    while (auto frame = reader_->next()) {
      if (frame->time == 0) duration_ = reader_->facts().duration;
      const Time time = start_ + frame->time;
      if (time < time_) continue;
      step_ = time - std::exchange(time_, time);
      return std::move(frame->content);
    }
    return ClipEnd{};
  } catch (const CameraError& error) {
    Fault fault = error.fault();
    if (finished_size_ > 0 || files_.size() > 1) {
      fault.detail = files_.front().path.filename().string() + ": " + fault.detail;
    }
    return fault;
  }
}

double VideoSeries::progress() const {
  if (files_.empty()) return 1;
  const double share =
      duration_ > 0 ? std::min(to_seconds(time_ - start_) / to_seconds(duration_), 1.0) : 0;
  return (finished_size_ + share * static_cast<double>(files_.front().size)) /
         std::max(total_size_, 1.0);
}

}  // namespace ldv::camera
