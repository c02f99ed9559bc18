// One poll of one camera, of whatever kind it turns out to be.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "camera/entry.h"
#include "camera/polling/schedule.h"
#include "camera/video.h"
#include "core/thread_pool.h"
#include "http/http_client.h"

namespace ldv::camera {

struct PollRules {
  Time timeout = 10 * kSecond;
  Time sample = 5 * kSecond;  // Of a stream or a clip. 0 for one key frame.
  double sample_above = -1;   // If not negative: a key frame, unless the camera's value is higher.
  bool continuous = false;    // All of it, instead of either.
  http::Login login;
  std::vector<std::string> headers;
};

// What all polls share. Cancel those that run, and then call stop(), before their listeners go.
struct PollTools {
  PollTools(PollRules poll_rules, http::HttpClient& client, VideoBackend& backend,
            std::function<Time()> clock);
  // Stops the client too.
  void stop();

  const PollRules rules;
  http::HttpClient& http;
  VideoBackend& video;
  const std::function<Time()> now;
  ThreadPool decoders;  // For clips and files.
  ThreadPool streams;   // A thread for each stream that is being read.
};

// What one poll of a camera leaves for the next.
struct Trace {
  // Whether the server's validators have been seen to change with its pictures.
  enum class Honesty { kUnknown, kHonest, kFalse };

  http::Validators validators;
  Honesty honesty = Honesty::kUnknown;
  int unchecked = 0;                    // Answers of 304 that were believed, in a row.
  std::uint64_t version = 0;            // Of the last picture, clip or file.
  std::optional<std::int64_t> segment;  // The newest of an HLS stream that was used.
  std::string segment_url;
  std::size_t key_frame_bytes = 0;  // How much of a clip or segment to ask for. 0 if unknown.
  bool is_clip = false;             // The address itself gave a clip.
  bool was_key_frame = false;       // That is all that the last poll wanted.
  std::string still;                // The name of the last one from a folder.
  Time last_time = kNoTime;         // Of the last frame.
};

// What the address alone suggests.
Medium medium_of(const std::string& location);

class Poll : public std::enable_shared_from_this<Poll> {
 public:
  // Called on other threads, one call at a time, and never from start() or cancel(). A poll that
  // fails ends with a Fault frame, unless it was cancelled. `done` always comes last.
  struct Listener {
    std::function<void(Frame)> frame;
    std::function<void(const Schedule::Result&, Trace)> done;
  };
  struct Order {
    Entry entry;
    Trace trace;
    Listener listener;
    bool key_frame_only = false;  // Of a video. It is given as a still.
  };

  static std::shared_ptr<Poll> start(PollTools& tools, Order order);
  // From any thread.
  void cancel();
  const std::string& location() const { return order_.entry.location; }

  Poll(PollTools& tools, Order order) : tools_(tools), order_(std::move(order)) {}
  virtual ~Poll() = default;

 protected:
  // A poll is a chain of steps. One that asks for no further step is the last, and one that throws
  // is the camera's fault.
  virtual void begin() = 0;
  void then_fetch(http::Request request, std::function<void(http::Response)> step);
  void then_run(ThreadPool& pool, std::function<void()> step);
  // `pause` is in real time.
  void then_wait(Time pause, std::function<void()> step);
  // For a request's on_data. The chain goes on at once with `step`, on a thread for streams, and
  // the request runs beside it. If that ends first, `on_end` is called in place of its own step.
  void fork(std::function<void()> step, std::function<void()> on_end);
  bool has_forked() const { return on_request_end_ != nullptr; }

  void emit(Frame::Content content, Time time);
  void emit(Frame::Content content) { emit(std::move(content), tools_.now()); }
  bool key_frame_only() const { return order_.key_frame_only; }
  // What the readers for the next two must give. With key_frame_only(), both emit one still.
  Pictures pictures() const {
    if (key_frame_only()) return Pictures::kJpeg;
    return rules().continuous ? Pictures::kSmallLuma : Pictures::kSomeSmallLuma;
  }
  // Reads a sample, and emits it as having ended now. Call it from a pool.
  void emit_clip(std::unique_ptr<VideoReader> reader);
  // Emits frames as they come, for as long as a sample lasts. Call it from a pool.
  void emit_stream(std::unique_ptr<VideoReader> reader);
  // Of a reader of JPEG pictures. Nothing once cancelled.
  std::optional<std::string> first_picture(std::unique_ptr<VideoReader> reader);

  PollTools& tools() const { return tools_; }
  const PollRules& rules() const { return tools_.rules; }
  const Entry& entry() const { return order_.entry; }
  // The camera's own, or else the user's if the camera may have it.
  http::Login login() const;
  Trace& trace() { return order_.trace; }
  Schedule::Result& result() { return result_; }

 private:
  void take_step(const std::function<void()>& step);
  void read(std::unique_ptr<VideoReader> reader, const std::function<void(Frame)>& use);
  void emit_still(std::unique_ptr<VideoReader> reader);
  bool cancelled() const;

  PollTools& tools_;
  Order order_;
  Schedule::Result result_;
  std::function<void()> launch_next_;  // Run once the current step has returned.
  std::function<void()> on_request_end_;

  mutable std::mutex mutex_;  // Guards all below.
  std::condition_variable on_cancel_;
  bool cancelled_ = false;
  http::HttpClient::Ticket ticket_ = 0;
  std::weak_ptr<VideoReader> reader_;
};

}  // namespace ldv::camera
