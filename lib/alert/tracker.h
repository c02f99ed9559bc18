// Follows a view, and says when a source's value has stayed high, or low again, for long enough.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "alert/alert.h"
#include "view/view_batch.h"

namespace ldv::alert {

struct Rules {
  double above = 0.65;
  Time raise_after = 300 * kSecond;
  double clear_below = 0.5;
  Time clear_after = 120 * kSecond;
  std::string topic = kJamTopic;
};

// A hold that runs out at an instant comes before that instant's changes, as expiry does. It needs
// evidence: unless the source has reported in its second half, it waits for the next reading.
class Tracker {
 public:
  // How long a restored alert waits for its row before it becomes no-data.
  static constexpr Time kGrace = 600 * kSecond;
  // Beyond this many in the state no-data, those that went first are forgotten. So are any that are
  // long gone.
  static constexpr std::size_t kMostLost = 100'000;

  Tracker(Rules rules, const std::vector<Alert>& restored);
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  // The wall clock less the view's time. Alerts and mutes go by the one, and holds by the other.
  void set_correction(Time correction);
  // False if the batch does not follow the last one: upstream must then be asked for a key frame.
  bool process(const ViewBatch& batch);
  // For live streams: time has come this far with no change.
  void advance(Time time);
  // When advance() will next have something to say, or kNever.
  Time next_due() const { return timers_.empty() ? kNever : timers_.begin()->first; }

  // The alerts since the last call.
  std::vector<Alert> take() { return std::exchange(alerts_, {}); }
  // Those that have been raised and not cleared: all, or those with a new peak since the last call.
  std::vector<Alert> open_alerts() const;
  std::vector<Alert> take_new_peaks();

 private:
  struct Source {
    State state = State::kCleared;
    double value = kNullValue;  // Null while it has no row.
    Attributes attributes;
    Time stamp = kNoTime;  // The row's, which may be by another machine's clock.
    Time heard = kNoTime;  // When that last changed.

    State heading = State::kCleared;  // What the running hold leads to; `state` if there is none.
    Time since = kNoTime;
    Time due = kNever;
    double hold_peak = kNullValue;

    Time began = kNoTime;    // Of the jam, as it was told,
    Time started = kNoTime;  // and in the view's time, if that was in this run.
    double peak = kNullValue;
  };
  using Entry = std::map<std::string, Source, std::less<>>::iterator;

  void apply(std::span<const RowChange> changes, Time time, bool replaces);
  void set(const Row& row);
  void remove(Entry entry);
  void head_for(Entry entry, State heading, Time hold);
  void arrive(Entry entry);
  Alert describe(const std::string& name, const Source& source) const;
  void forget_if_quiet(Entry entry);
  void forget_long_lost();

  Rules rules_;
  Follower follower_;
  Time now_ = kNoTime;
  Time correction_ = 0;
  std::map<std::string, Source, std::less<>> sources_;  // Those that are open or in a hold.
  std::set<std::pair<Time, std::string_view>> timers_;
  std::size_t sweep_at_ = kMostLost;  // A number of sources.
  Time next_sweep_ = kNoTime;
  std::vector<Alert> alerts_;
  std::set<std::string> new_peaks_;
};

}  // namespace ldv::alert
