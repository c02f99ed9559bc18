// The readings of the last `max-ttl`, from which a new window starts.
#pragma once

#include <deque>
#include <memory>

#include "core/tally.h"
#include "view/readings.h"

namespace ldv::server {

// It keeps the batches as they came, since what is admitted differs from one window to the next.
class History {
 public:
  struct Arrival {
    std::shared_ptr<const ReadingBatch> batch;
    Time stamp = kNoTime;             // Of its last reading.
    bool recorded = false;            // If not, all its readings have that stamp.
    std::size_t readings_before = 0;  // Set by add().
  };

  History(Time max_ttl, std::size_t max_bytes, Tally& tally)
      : max_ttl_(max_ttl), max_bytes_(max_bytes), tally_(tally) {}

  // `in_sequence` says that each seq in it is above all earlier ones of its source.
  void add(Arrival arrival, bool in_sequence);
  void expire(Time now);

  // Clang 14, which builds the fuzzers, cannot compile std::ranges::subrange.
  struct Arrivals {
    auto begin() const { return first; }
    auto end() const { return last; }

    std::deque<Arrival>::const_iterator first;
    std::deque<Arrival>::const_iterator last;
  };
  struct Part {
    Arrivals arrivals;
    std::size_t readings = 0;
  };
  // What a window of that `ttl` must see to be as if it had always been there.
  Part part_for(Time now, Time ttl) const;

  std::size_t readings() const { return readings_; }
  std::size_t bytes() const { return bytes_; }

 private:
  void drop_oldest();

  Time max_ttl_;
  std::size_t max_bytes_;
  Tally& tally_;
  std::deque<Arrival> arrivals_;
  Time irregular_at_ = kNoTime;
  std::size_t readings_ = 0;
  std::size_t readings_ever_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace ldv::server
