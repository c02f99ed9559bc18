// All that a server knows: the readings held, the sources, the pictures and the clients' views.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/cameras.h"
#include "server/history.h"
#include "server/options.h"
#include "server/sources.h"
#include "server/views.h"

namespace ldv::server {

// For one thread at a time.
class Hub {
 public:
  Hub(const Options& options, Tally& tally);

  void set_timing(Timing timing);
  // `clock` is when the batch was received. Throws for a recording that cannot be stamped.
  void add(const std::shared_ptr<const ReadingBatch>& batch, Time clock);
  void add(const camera::FrameBatch& batch, const std::vector<Road>& roads);
  // Brings everything up to date: with `clock` if the stream is live, else with its last reading.
  void advance(Time clock);
  // At the end of the stream. Throws as add() does.
  void finish();
  // After a seek, when time may start again.
  void restart();

  // Call after advance().
  std::shared_ptr<View> open(const ViewSpec& spec);

  Time now() const { return now_; }
  Time max_ttl() const { return max_ttl_; }
  const History& history() const { return *history_; }
  const Sources& sources() const { return sources_; }
  const Cameras& cameras() const { return cameras_; }
  Views::Census census() { return views_.census(); }

 private:
  // The time of a recording, as a window of `max-ttl` counts it. That window admits nothing.
  struct Recording {
    Recording(Time max_ttl, Tally& tally);

    Tally refusals;
    Window window;
    Stamper stamper;
  };

  // Each window stamps a recording by its own ttl.
  Time time_for_views() const { return timing_ == Timing::kRecorded ? kNoTime : now_; }

  Time max_ttl_;
  std::size_t max_bytes_;
  Tally& tally_;
  Timing timing_ = Timing::kRecorded;
  bool follows_clock_ = false;
  Time now_ = kNoTime;
  std::optional<Recording> recording_;
  std::optional<History> history_;
  Sources sources_;
  Cameras cameras_;
  Views views_;
};

}  // namespace ldv::server
