// All that a server knows: the readings held, the sources, the pictures and the clients' views.
#pragma once

#include <map>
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
  // What history has of the time before this server started, by the wall clock.
  struct Memory {
    std::vector<std::shared_ptr<const ReadingBatch>> readings;  // In time order.
    std::map<std::string, Time> jams_began;                     // Of those that go on, by source.
  };

  Hub(const Options& options, Tally& tally);

  void set_timing(Timing timing);
  // The wall clock less the steady one, which is that of every `clock` below.
  void set_correction(Time correction) { correction_ = correction; }
  // Before the first batch of a live stream.
  void refill(const Memory& memory, Time clock);
  // `clock` is when the batch was received. Throws for a recording that cannot be stamped.
  void add(const std::shared_ptr<const ReadingBatch>& batch, Time clock);
  // `correction` takes the frames' times to those of their readings.
  void add(const camera::FrameBatch& batch, const std::vector<Road>& roads, Time correction);
  // Brings everything up to date: with `clock` if the stream is live, else with its last reading.
  void advance(Time clock);
  // At the end of the stream. Throws as add() does.
  void finish();
  // After a seek, when time may start again.
  void restart();

  // Call after advance(). As Views::open() and keep().
  std::shared_ptr<View> open(Opening& opening);
  void keep(std::shared_ptr<View> view) { views_.keep(std::move(view), clock_); }

  Time now() const { return now_; }
  // What takes now(), and any stamp, to the wall clock.
  Time correction() const { return timing_ == Timing::kReceipt ? correction_ : 0; }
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

  void take_in(const History::Arrival& arrival);

  // Each window stamps a recording by its own ttl.
  Time time_for_views() const { return timing_ == Timing::kRecorded ? kNoTime : now_; }

  Time max_ttl_;
  std::size_t max_bytes_;
  Tally& tally_;
  Timing timing_ = Timing::kRecorded;
  bool follows_clock_ = false;
  Time now_ = kNoTime;
  Time clock_ = 0;
  Time correction_ = 0;
  Time log_lead_ = 0;  // How far a log's stamps have shown this machine's clock to be slow.
  std::optional<Recording> recording_;
  std::optional<History> history_;
  Outages outages_;
  Sources sources_;
  Cameras cameras_;
  Views views_;
};

}  // namespace ldv::server
