#include "camera/polling/poll.h"

#include <algorithm>
#include <utility>

#include "camera/polling/http_poll.h"
#include "camera/recording/folder.h"
#include "camera/sniff.h"
#include "core/files.h"

namespace ldv::camera {
namespace {

// Even a continuous reading cuts a clip short here, since its frames are held in memory.
constexpr std::size_t kLargestClipFile = 128U << 20;

bool is_stream(const http::Url& url) {
  return url.scheme.starts_with("rtsp") || url.scheme == "rtmp" || url.scheme == "rtmps";
}

class StreamPoll : public Poll {
 public:
  using Poll::Poll;

 private:
  void begin() override {
    then_run(tools().streams, [this] {
      http::Url url = http::Url::parse(entry().location);
      if (entry().reach != http::Reach::kMachine && http::reach_of_host(url.host) > entry().reach) {
        throw CameraError(Fault::Status::kUnreachable, http::kOutOfReach);
      }
      url.login = login();
      emit_stream(tools().video.read_stream(url, rules().timeout, pictures()));
    });
  }
};

// Among live cameras, a folder gives its next picture or video at each poll, and a file is read
// again whenever it has been replaced.
class FilePoll : public Poll {
 public:
  using Poll::Poll;

 private:
  void begin() override {
    then_run(tools().decoders, [this] {
      std::error_code ignored;
      std::filesystem::is_directory(entry().location, ignored) ? read_folder() : read_one_file();
    });
  }

  void read_folder() {
    std::vector<Still> stills;
    for (const auto& video : list_videos(entry().location)) stills.push_back({video.filename()});
    const bool has_videos = !stills.empty();
    if (!has_videos) stills = list_stills(entry().location, 1);
    auto next = std::ranges::find(stills, trace().still, &Still::name);
    next = next != stills.end() ? next + 1 : std::ranges::find_if(stills, [&](const Still& still) {
      return natural_less(trace().still, still.name);
    });
    if (next == stills.end()) return emit(Unchanged{});
    const auto path = std::filesystem::path(entry().location) / next->name;
    // A recorder is still writing its newest video, unless that is as it was at the last poll.
    if (has_videos && next + 1 == stills.end()) {
      const std::uint64_t version = file_version(path);
      if (std::exchange(trace().version, version) != version) return emit(Unchanged{});
    }
    trace().still = next->name;
    has_videos ? emit_clip(tools().video.read_file(path, pictures())) : emit(read_still(path));
  }

  void read_one_file() {
    const std::uint64_t version = file_version(entry().location);
    if (version != 0 && version == trace().version) return emit(Unchanged{});
    trace().is_clip = is_video_file(entry().location);
    if (trace().is_clip) {
      emit_clip(tools().video.read_file(entry().location, pictures()));
    } else {
      emit(read_still(entry().location));
    }
    trace().version = version;
  }
};

}  // namespace

PollTools::PollTools(PollRules poll_rules, http::HttpClient& client, VideoBackend& backend,
                     std::function<Time()> clock)
    : rules(std::move(poll_rules)),
      http(client),
      video(backend),
      now(std::move(clock)),
      decoders(std::clamp(usable_processors(), 2U, 16U)),
      streams(ThreadPool::kUnlimited) {}

void PollTools::stop() {
  http.stop();
  decoders.finish();
  streams.finish();
}

Medium medium_of(const std::string& location) {
  const http::Url url = http::Url::parse(location);
  if (is_stream(url)) return Medium::kStream;
  const Content content = content_by_name(url.path);
  return content == Content::kVideo || content == Content::kPlaylist ? Medium::kClips
                                                                     : Medium::kPictures;
}

std::shared_ptr<Poll> Poll::start(PollTools& tools, Order order) {
  const http::Url url = http::Url::parse(order.entry.location);
  // A clip that has given a still has yet to give video, and the other way round.
  if (std::exchange(order.trace.was_key_frame, order.key_frame_only) != order.key_frame_only &&
      order.trace.is_clip) {
    order.trace.validators = {};
    order.trace.version = 0;
  }
  std::shared_ptr<Poll> poll;
  if (url.scheme.empty()) {
    poll = std::make_shared<FilePoll>(tools, std::move(order));
  } else if (is_stream(url)) {
    poll = std::make_shared<StreamPoll>(tools, std::move(order));
  } else {
    poll = std::make_shared<HttpPoll>(tools, std::move(order));
  }
  poll->begin();
  std::exchange(poll->launch_next_, nullptr)();
  return poll;
}

void Poll::cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  on_cancel_.notify_all();
  if (ticket_ != 0) tools_.http.cancel(ticket_);
  if (const auto reader = reader_.lock()) reader->cancel();
}

bool Poll::cancelled() const {
  const std::scoped_lock lock(mutex_);
  return cancelled_;
}

void Poll::then_fetch(http::Request request, std::function<void(http::Response)> step) {
  launch_next_ = [this, request = std::move(request), step = std::move(step)]() mutable {
    const std::scoped_lock lock(mutex_);
    ticket_ = tools_.http.fetch(
        std::move(request),
        [self = shared_from_this(), step = std::move(step)](http::Response response) {
          if (self->has_forked()) return self->on_request_end_();
          self->take_step([&] { step(std::move(response)); });
        });
    if (cancelled_) tools_.http.cancel(ticket_);
  };
}

void Poll::then_run(ThreadPool& pool, std::function<void()> step) {
  launch_next_ = [this, &pool, step = std::move(step)] {
    pool.add([self = shared_from_this(), step] { self->take_step(step); });
  };
}

void Poll::then_wait(Time pause, std::function<void()> step) {
  then_run(tools_.streams, [this, pause, step = std::move(step)] {
    std::unique_lock lock(mutex_);
    if (on_cancel_.wait_for(lock, std::chrono::microseconds(pause), [this] { return cancelled_; }))
      return;
    lock.unlock();
    step();
  });
}

void Poll::fork(std::function<void()> step, std::function<void()> on_end) {
  on_request_end_ = std::move(on_end);
  then_run(tools_.streams, std::move(step));
  std::exchange(launch_next_, nullptr)();
}

void Poll::take_step(const std::function<void()>& step) {
  try {
    if (!cancelled()) step();
  } catch (const CameraError& error) {
    emit(error.fault());
  } catch (const std::exception& error) {
    emit(Fault{Fault::Status::kUnreachable, http::redact(error.what())});
  }
  if (launch_next_) return std::exchange(launch_next_, nullptr)();
  if (has_forked()) cancel();
  order_.listener.done(result_, std::move(order_.trace));
}

void Poll::emit(Frame::Content content, Time time) {
  if (cancelled()) return;
  if (const auto* fault = std::get_if<Fault>(&content)) {
    result_.fault = fault->status;
    // What comes next must be read afresh, even if it is what came before the fault.
    trace().validators = {};
    trace().version = 0;
  }
  trace().last_time = std::max(time, trace().last_time);
  order_.listener.frame({entry().camera, trace().last_time, std::move(content)});
}

void Poll::read(std::unique_ptr<VideoReader> reader, const std::function<void(Frame)>& use) {
  const std::shared_ptr<VideoReader> shared = std::move(reader);
  {
    const std::scoped_lock lock(mutex_);
    if (cancelled_) return;
    reader_ = shared;
  }
  while (auto frame = shared->next()) {
    if (key_frame_only()) return use(std::move(*frame));
    if (!rules().continuous && frame->time >= rules().sample) break;
    use(std::move(*frame));
  }
}

std::optional<std::string> Poll::first_picture(std::unique_ptr<VideoReader> reader) {
  std::optional<std::string> jpeg;
  read(std::move(reader),
       [&](Frame frame) { jpeg = std::move(std::get<Picture>(frame.content).bytes); });
  return jpeg;
}

void Poll::emit_still(std::unique_ptr<VideoReader> reader) {
  if (auto jpeg = first_picture(std::move(reader))) emit(Picture{std::move(*jpeg)});
}

void Poll::emit_clip(std::unique_ptr<VideoReader> reader) {
  result_.medium = Medium::kClips;
  if (key_frame_only()) return emit_still(std::move(reader));
  std::vector<Frame> frames;
  std::size_t bytes = 0;
  read(std::move(reader), [&](Frame frame) {
    bytes += size_of(frame);
    if (bytes < kLargestClipFile) frames.push_back(std::move(frame));
  });
  if (frames.empty()) return;
  const Time step = frames.size() > 1 ? frames[1].time : 0;
  const Time start = std::max(tools_.now() - frames.back().time, trace().last_time + step);
  for (Frame& frame : frames) emit(std::move(frame.content), start + frame.time);
  if (result_.again_in == kNever) emit(ClipEnd{}, trace().last_time);
}

void Poll::emit_stream(std::unique_ptr<VideoReader> reader) {
  if (key_frame_only()) return emit_still(std::move(reader));
  Time start = kNoTime;
  read(std::move(reader), [&](Frame frame) {
    if (start == kNoTime) start = std::max(tools_.now(), trace().last_time);
    emit(std::move(frame.content), start + frame.time);
  });
  emit(ClipEnd{}, trace().last_time);
  if (rules().continuous) result_.again_in = kSecond;
}

http::Login Poll::login() const {
  if (http::Login own = http::Url::parse(entry().location).login; !own.empty()) return own;
  return entry().login.empty() && entry().trusted ? rules().login : entry().login;
}

}  // namespace ldv::camera
