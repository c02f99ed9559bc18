// The time window: which stamped readings are admitted, and when they lapse and expire.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/tally.h"
#include "view/readings.h"
#include "view/selector/selector.h"
#include "view/window/window_batch.h"
#include "view/window/window_sources.h"

namespace ldv {

struct WindowSpec {
  std::string topic;  // Empty for any.
  Selector where;
  Time ttl = 600 * kSecond;
  Time tau = 120 * kSecond;
  Time step = 0;
  std::uint64_t max_reorder = 100;
  std::size_t max_sources = 10'000'000;
  std::size_t max_bytes = std::size_t{4} << 30;
  // Past a limit, a live window drops what comes and goes on. For a recording that would only be a
  // wrong answer, so it is an error.
  bool drop_past_limits = false;
};

// Stamps never decrease, so the window is one queue with two cursors, whatever the number of
// sources. An instant stays open until time has passed it, so that all that shares it is one
// change.
class Window {
 public:
  // Is handed a batch, from within any call, when many instants have been delivered and not taken.
  using Overflow = std::function<void(WindowBatch)>;

  Window(WindowSpec spec, Tally& tally, Overflow overflow = {});

  const WindowSpec& spec() const { return spec_; }
  // The new `ttl` and `tau` hold at once, though what has expired stays expired. The other rules
  // hold for later arrivals. `step` must stay as it is.
  void change(WindowSpec spec);

  // Offers the readings from `first` on, one for each stamp. One that is stamped kNoTime is passed
  // over, and one before the previous stamp counts as that. One before now() arrives now but
  // expires by its stamp, so that replicas agree however late a log reaches them.
  void offer(const ReadingBatch& batch, std::size_t first, std::span<const Time> stamps);
  // For live streams: delivers every instant up to and including `time`.
  void advance(Time time);
  // At the end of the stream: delivers now(), be it a multiple of `step` or not.
  void finish();

  // Whether it matches `topic` and `where`.
  bool is_member(const Reading& reading) const;
  Time now() const { return now_; }
  // The memory that counts towards `max_bytes`.
  std::size_t bytes() const;
  // When advance() will next have something to deliver, or kNever.
  Time next_instant() const;

  // The instants delivered since the last call.
  WindowBatch take() { return take_until(now_); }
  // The window as of the last instant delivered. Call it straight after take().
  WindowBatch key() const;

 private:
  struct Refusals;

  void move_to(Time time);
  void sweep(Time time) {
    if (time >= next_move_) move_cursors(time);
  }
  void move_cursors(Time time);
  Time expire_through(Time stamp);
  void deliver(Time time);
  void deliver_sources_and_chunks();
  WindowBatch take_until(Time until);
  Time instant_for(Time time) const { return spec_.step == 0 ? time : round_up(time, spec_.step); }
  Time lapse_after() const { return std::min(spec_.tau, spec_.ttl); }
  // Too many for their state to stay in the processor's cache.
  bool has_many_sources() const { return sources_.size() > (1U << 14); }

  void admit(const ReadingBatch& batch, std::size_t index, Refusals& refusals);
  bool has_restarted(const WindowSources::Source& source, std::int64_t seq, Time time) const;
  bool has_room(bool for_new_source);
  void append(WindowSources::Source& source, Slot slot, double value, AttributesView attributes);

  WindowSpec spec_;
  Tally& tally_;
  Overflow overflow_;
  WindowSources sources_;
  WindowLog log_;
  std::shared_ptr<Chunk> tail_;
  Cursors cursors_;          // They may lag behind now() within a step, until the next sweep.
  Time next_move_ = kNever;  // When a reading will next lapse or expire.
  std::size_t attribute_bytes_ = 0;
  Time now_ = kNoTime;
  Time stamp_ = kNoTime;       // The latest that was offered.
  Time open_ = kNever;         // The instant that has changes and is not yet delivered.
  std::vector<Slot> leaving_;  // Sources that are gone at that instant, unless they return.

  // What consumers have been told.
  Sequencer sequencer_;
  WindowBatch batch_;
  WindowLog delivered_log_;
  Cursors delivered_;
  Time delivered_time_ = kNoTime;
  std::vector<WindowBatch::Birth> births_;  // Of the open instant.
};

}  // namespace ldv
