// All live cameras: polls each when it is due, within limits on connections, threads and memory.
#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "camera/polling/frame_queue.h"
#include "camera/polling/poll.h"
#include "core/tally.h"

namespace ldv::camera {

struct FleetLimits {
  std::size_t connections = 512;
  std::size_t streams = 32;  // Samples of streams at once.
  std::size_t waiting_bytes = 256U << 20;

  // Half of the descriptors that this process may open.
  static FleetLimits for_this_process();
};

// Safe to use from any thread. Its lock is taken before a poll's, the queue's and the client's.
class Fleet {
 public:
  // `wake` asks for a call to start_due_polls() at a time. It is called with the lock held.
  Fleet(PollTools& tools, Time interval, FleetLimits limits, Tally& tally,
        std::function<void(Time)> wake);
  // Stops `tools`.
  ~Fleet();

  // Cameras are matched by id, and one that stays keeps its rhythm.
  // Newcomers are first polled `within` this time, if their interval is longer.
  void set_cameras(const std::vector<Entry>& entries, Time within = kNever);
  // Starts the polls that are due.
  void start_due_polls();
  // After a time without calls to start_due_polls().
  void resume();
  // What the sensor has made of a camera, for PollRules::sample_above.
  void set_value(const std::string& id, double value);
  FrameQueue& queue() { return queue_; }

 private:
  struct Running {
    std::string id;  // Empty once its camera has gone.
    std::shared_ptr<Poll> poll;
    Lane lane;
    Time started = 0;
    bool cancelled = false;
  };
  using RunningList = std::list<Running>;
  struct Member {
    Entry entry;
    Trace trace;
    std::optional<double> value;
    std::optional<RunningList::iterator> running;
  };

  Schedule::Plan plan_of(const Entry& entry) const;
  void update(Member& member, const Entry& entry, std::vector<Schedule::Plan>& plans);
  void drop_poll(Member& member);
  Lanes open_lanes() const;
  bool wants_video(const Member& member) const;
  void start(const Schedule::Turn& turn, Time now);
  Time make_room(Time now);
  void on_frame(RunningList::iterator running, Frame frame);
  void on_done(RunningList::iterator running, const Schedule::Result& result, Trace trace);

  PollTools& tools_;
  const Time interval_;
  const FleetLimits limits_;
  Tally& tally_;
  const std::function<void(Time)> wake_;
  FrameQueue queue_;

  std::mutex mutex_;  // Guards all below.
  Schedule schedule_;
  std::unordered_map<std::string, Member> members_;
  RunningList running_;  // Oldest first.
  std::array<std::size_t, Lane::kCount> lane_sizes_{};
  std::uint64_t skipped_ = 0;   // Not yet in the tally, which must not warn under the lock.
  std::uint64_t cut_down_ = 0;  // Likewise: samples that were cut down to a key frame.
  Time overloaded_until_ = kNoTime;
};

// Counts a Fault frame by its status, with a warning for the first of each.
void count_fault(const Frame& frame, Tally& tally);
Counter counter_of(Fault::Status status);

}  // namespace ldv::camera
