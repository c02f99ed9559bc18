#include "camera/recording/replay.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "camera/recording/folder.h"

namespace ldv::camera {

// One camera's frames. A still is not read before its turn.
class Replay::Track {
 public:
  Track(const Entry& entry, Time interval, VideoBackend& video)
      : camera_(entry.camera), folder_(entry.location) {
    std::error_code ignored;
    try {
      if (std::filesystem::is_directory(folder_, ignored)) {
        stills_ = list_stills(folder_, interval);
      } else if (is_video_file(folder_)) {
        reader_ = video.read_file(entry.location);
        read_ahead(0);
      } else {
        const std::string name = folder_.filename();
        stills_.push_back({name, time_in_name(name).value_or(0)});
        folder_ = folder_.parent_path();
      }
    } catch (const CameraError& error) {
      ahead_ = {.content = error.fault()};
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
    Frame frame = *std::exchange(ahead_, std::nullopt);
    frame.camera = camera_;
    if (reader_) read_ahead(frame.time);
    return frame;
  }

 private:
  void read_ahead(Time last_time) {
    try {
      ahead_ = reader_->next();
      if (ahead_) return;
      ahead_ = {.time = last_time, .content = ClipEnd{}};
    } catch (const CameraError& error) {
      ahead_ = {.time = last_time, .content = error.fault()};
    }
    reader_.reset();
  }

  std::shared_ptr<const Camera> camera_;
  std::filesystem::path folder_;
  std::vector<Still> stills_;
  std::size_t next_ = 0;
  std::unique_ptr<VideoReader> reader_;
  std::optional<Frame> ahead_;
};

Replay::Replay(const std::vector<Entry>& entries, Time interval, VideoBackend& video) {
  for (const Entry& entry : entries) {
    auto track =
        std::make_unique<Track>(entry, entry.interval > 0 ? entry.interval : interval, video);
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

}  // namespace ldv::camera
