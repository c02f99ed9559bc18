// When each camera is polled next.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <unordered_map>

#include "camera/frame.h"

namespace ldv::camera {

// What a poll costs: a connection, a connection and a decoder, or threads of its own.
enum class Medium { kPictures, kClips, kStream };

// Cameras wait in lanes, so that slow and costly ones can be held back while the others go on.
struct Lane {
  static constexpr std::size_t kCount = 6;

  Medium medium = Medium::kPictures;
  bool slow = false;

  std::size_t index() const { return static_cast<std::size_t>(medium) * 2 + (slow ? 1 : 0); }
};
using Lanes = std::bitset<Lane::kCount>;

// A healthy camera is due at a fixed phase of its interval. One that is overdue keeps its place in
// the queue, so that under overload every camera loses about the same share of its polls.
class Schedule {
 public:
  // A poll that takes longer, or fails, puts its camera in a slow lane.
  static constexpr Time kSlow = 2 * kSecond;
  // Cameras lock an account that is tried too often.
  static constexpr Time kAfterRefusal = 300 * kSecond;

  struct Plan {
    std::string id;
    std::string server;
    Time interval = 0;
    Medium medium = Medium::kPictures;

    bool operator==(const Plan&) const = default;
  };
  struct Turn {
    std::string id;
    Lane lane;
    Time late = 0;
    std::int64_t missed = 0;  // Earlier turns that have passed it by.
  };
  struct Result {
    std::optional<Fault::Status> fault;
    std::optional<Medium> medium;  // If the answer showed it.
    Time hold_server = 0;          // No camera on its server is polled for this long.
    Time again_in = kNever;        // Sooner than its interval.
    bool skipped = false;          // It was not polled after all.
  };

  explicit Schedule(std::uint32_t seed) : random_(seed) {}

  // Spreads newcomers over their intervals. A few of them do not wait that long, and none waits
  // longer than `within` for its first poll.
  void add(std::span<const Plan> plans, Time now, Time within = kNever);
  void remove(const std::string& id);
  // After a pause: turns that have passed are forgotten.
  void resume(Time now);

  // The camera that is longest overdue in these lanes. It is not due again before finish().
  std::optional<Turn> take(Time now, Lanes open);
  void finish(const std::string& id, const Result& result, Time now);
  // When take() may next give a camera.
  Time next_due(Lanes open) const;
  // When the first camera in these lanes is or was due, whatever the pace.
  Time longest_due(Lanes lanes) const;

 private:
  struct Slot {
    Plan plan;
    Time phase = 0;  // Any one of its regular times.
    Time due = 0;
    Time started = 0;
    int failures = 0;
    bool slow = false;

    Lane lane() const { return {plan.medium, slow}; }
    Time regular_time_from(Time time) const {
      return phase + round_up(time - phase, plan.interval);
    }
  };
  using Place = std::pair<Time, std::string_view>;

  void enqueue(Slot& slot, Time due);
  Slot& dequeue(std::size_t lane);
  std::optional<std::size_t> first_lane(Lanes open) const;
  Time back_off(const Slot& slot, Fault::Status status);
  Time spacing() const;

  std::unordered_map<std::string, Slot> slots_;
  std::array<std::set<Place>, Lane::kCount> queues_;
  std::unordered_map<std::string, Time> holds_;  // By server.
  double rate_ = 0;                              // Polls a second, if all are healthy.
  Time paced_until_ = kNoTime;
  std::minstd_rand random_;
};

}  // namespace ldv::camera
