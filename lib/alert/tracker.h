// Follows a view, and says when a source's value has stayed high, or low again, for long enough.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "view/notifier.h"
#include "view/readings.h"

namespace ldv::alert {

enum class State { kCleared, kRaised, kNoData };

std::string_view name_of(State state);
// Nothing if the reading is no alert.
std::optional<State> state_of(const Reading& reading);

struct Rules {
  double above = 0.65;
  Time raise_after = 300 * kSecond;
  double clear_below = 0.5;
  Time clear_after = 120 * kSecond;
};

// An alert that has been raised and not cleared.
struct OpenAlert {
  std::string source;
  State state = State::kRaised;
  Attributes attributes;
};

// A hold that runs out at an instant comes before that instant's changes, as expiry does.
class Tracker {
 public:
  // How long a restored alert waits for its row before it becomes no-data.
  static constexpr Time kGrace = 600 * kSecond;
  // Beyond this many in the state no-data, those that went first are forgotten.
  static constexpr std::size_t kMostLost = 100'000;

  Tracker(const Rules& rules, const std::vector<OpenAlert>& restored);
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  // False if the batch does not follow the last one: upstream must then be asked for a key frame.
  bool process(const ViewBatch& batch);
  // For live streams: time has come this far with no change.
  void advance(Time time);
  // When advance() will next have something to say, or kNever.
  Time next_due() const { return timers_.empty() ? kNever : timers_.begin()->first; }

  // The alerts since the last call.
  ReadingBatch take() { return alerts_.take(); }
  std::vector<OpenAlert> open_alerts() const;

 private:
  struct Source {
    State state = State::kCleared;
    double value = kNullValue;  // Null while it has no row.
    Attributes attributes;
    State heading = State::kCleared;  // What the running hold leads to; `state` if there is none.
    Time since = kNoTime;
    Time due = kNever;
  };
  using Entry = std::map<std::string, Source, std::less<>>::iterator;

  void apply(const Notification& changes);
  void set(const Row& row);
  void head_for(Entry entry, State heading, Time hold);
  void arrive(Entry entry);
  void forget_if_quiet(Entry entry);
  void forget_long_lost();

  Rules rules_;
  Notifier notifier_;
  Time now_ = kNoTime;
  std::map<std::string, Source, std::less<>> sources_;  // Those that are open or in a hold.
  std::set<std::pair<Time, std::string_view>> timers_;
  std::size_t sweep_at_ = kMostLost;  // A number of sources.
  ReadingsBuilder alerts_;
};

}  // namespace ldv::alert
