// Keeps each alert on disk from before it is given until every receiver has taken it.
//
// One file holds the open alerts, the alerts that wait and each receiver's place among them, so a
// crash cannot leave these at odds. Alerts are appended and synced. A receiver's place is appended
// without a sync, since losing it only repeats alerts. When the file has doubled, it is rewritten
// without what is no longer needed.
//
// Lock order: `file_mutex_`, and then `mutex_`, which is never held while the disk is waited for.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "alert/saved_alerts.h"
#include "core/state_file.h"

namespace ldv::alert {

// Safe to use from any thread.
class Journal {
 public:
  // Beyond this many, the oldest alerts that wait are let go.
  static constexpr std::size_t kMostWaiting = 100'000;
  // A receiver that has not followed this long after the first add() has been taken out of the
  // pipeline.
  static constexpr Time kRollCall = 60 * kSecond;
  using OpenAlerts = std::function<std::vector<Alert>()>;

  // Sets `open` to what the last run left open. `now` is steady, here and below.
  Journal(StateFile file, Tally& tally, Time now, std::vector<Alert>& open,
          const std::string& topic = kJamTopic);

  // The giver's side. If the disk fails, that is a warning, and a later call tries again.
  void add(const std::vector<Alert>& alerts, const std::vector<Alert>& new_peaks, Time now,
           const OpenAlerts& open);
  // Lets go of the file and the tally. Receivers may go on calling, to no effect.
  void close(Time now, const std::vector<Alert>& open);

  // The receivers' side. A name is a kind, a space and an address; one with a new address takes the
  // place of an earlier one of its kind. Returns what earlier runs have left for it.
  std::vector<Alert> follow(const std::string& receiver);
  bool holds(const std::string& id) const;
  // It is done with that alert, and with all before it.
  void settle(const std::string& receiver, const std::string& id);

 private:
  struct Receiver {
    std::uint64_t taken = 0;
    bool follows = false;
    bool unsaved = false;
  };

  // These three need `file_mutex_`.
  void append(std::string lines, Sync sync);
  void rewrite(Time now, const std::vector<Alert>& open, bool closing = false);
  std::size_t trim(Time now, bool closing);

  std::mutex file_mutex_;  // Guards down to the next.
  std::optional<StateFile> file_;
  Tally& tally_;
  Time first_added_at_ = kNever;
  bool is_sound_ = false;  // Whether the file says all that it should, and may be added to.
  Time retry_at_ = kNoTime;
  std::ptrdiff_t bytes_until_rewrite_ = 0;

  mutable std::mutex mutex_;  // Guards all below.
  std::map<std::uint64_t, Alert> waiting_;
  std::unordered_map<std::string, std::uint64_t> numbers_;  // Of those, by id.
  std::map<std::string, Receiver> receivers_;
  std::uint64_t last_ = 0;
  std::uint64_t last_of_earlier_runs_ = 0;
};

}  // namespace ldv::alert
