#include "camera/recording/replay.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "camera/recording/folder.h"
#include "camera/recording/video_series.h"

namespace ldv::camera {

// One camera's frames. A still is not read before its turn.
class Replay::Track {
 public:
  Track(const Entry& entry, Time interval, const Dating& dating, VideoBackend& video, Tally& tally)
      : camera_(entry.camera), folder_(entry.location) {
    std::error_code ignored;
    try {
      const auto videos = is_video_file(folder_) ? std::vector{folder_} : list_videos(folder_);
      if (!videos.empty()) {
        videos_ = std::make_unique<VideoSeries>(videos, dating, video, tally);
        ahead_ = videos_->next();
      } else if (std::filesystem::is_directory(folder_, ignored)) {
        stills_ = list_stills(folder_, interval, dating);
      } else {
        const std::string name = folder_.filename();
        stills_.push_back({name, NameClock(dating.zone).read(name).value_or(dating.start)});
        folder_ = folder_.parent_path();
      }
    } catch (const CameraError& error) {
      ahead_ = {.time = dating.start, .content = error.fault()};
    }
  }

  std::optional<Time> next_time() const {
    if (ahead_) return ahead_->time;
    return next_ < stills_.size() ? std::optional(stills_[next_].time) : std::nullopt;
  }

  Frame take() {
    if (!ahead_) {
      const Still& still = stills_[next_++];
      return {camera_, still.time, read_still(folder_ / still.name)};
    }
    Frame frame = *std::exchange(ahead_, videos_ ? videos_->next() : std::nullopt);
    frame.camera = camera_;
    return frame;
  }

  double progress() const {
    if (videos_) return videos_->progress();
    return stills_.empty() ? 1 : static_cast<double>(next_) / static_cast<double>(stills_.size());
  }

 private:
  std::shared_ptr<const Camera> camera_;
  std::filesystem::path folder_;
  std::vector<Still> stills_;
  std::size_t next_ = 0;
  std::unique_ptr<VideoSeries> videos_;
  std::optional<Frame> ahead_;
};

Replay::Replay(const std::vector<Entry>& entries, Time interval, VideoBackend& video, Tally& tally,
               const Dating& dating) {
  for (const Entry& entry : entries) {
    auto track = std::make_unique<Track>(entry, entry.interval > 0 ? entry.interval : interval,
                                         dating, video, tally);
    if (const auto time = track->next_time()) turns_.emplace_back(*time, tracks_.size());
    tracks_.push_back(std::move(track));
  }
  std::ranges::make_heap(turns_, std::greater());
}

Replay::~Replay() = default;

FrameBatch Replay::take() {
  FrameBatch batch;
  std::size_t bytes = 0;
  while (!turns_.empty() && batch.frames.size() < kBatchFrames && bytes < kBatchBytes) {
    std::ranges::pop_heap(turns_, std::greater());
    Track& track = *tracks_[turns_.back().second];
    bytes += size_of(batch.frames.emplace_back(track.take()));
    if (const auto time = track.next_time()) {
      turns_.back().first = *time;
      std::ranges::push_heap(turns_, std::greater());
    } else {
      turns_.pop_back();
    }
  }
  return batch;
}

double Replay::progress() const {
  double sum = 0;
  for (const auto& track : tracks_) sum += track->progress();
  return tracks_.empty() ? 1 : sum / static_cast<double>(tracks_.size());
}

}  // namespace ldv::camera
