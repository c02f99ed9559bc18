// Stamps the readings of a recording by their own times, and copes with clocks that are wrong.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/tally.h"
#include "view/readings.h"
#include "view/repeat_finder.h"
#include "view/window/window.h"

namespace ldv {

class Stamper {
 public:
  Stamper(Window& window, Tally& tally) : window_(window), tally_(tally) {}

  // Offers the readings to the window. One that leaps ahead is held until the next is known.
  void replay(const std::shared_ptr<const ReadingBatch>& batch);
  // At the end of the recording. Throws if it was a series with no times, or plainly out of order.
  void finish();

 private:
  Time stamp(const ReadingBatch& batch, std::size_t index, Time next);
  Time stamp_late(const Reading& reading);
  std::size_t take_in_order(std::span<const Time> times, std::size_t index);
  bool leaps(Time time) const;
  void release_held(Time next);
  void check(std::uint64_t enough_to_judge) const;

  Window& window_;
  Tally& tally_;
  Time first_ = kNoTime;
  Time previous_ = kNoTime;
  std::shared_ptr<const ReadingBatch> held_;  // Its last reading.
  std::vector<Time> stamps_;
  std::uint64_t seen_ = 0;
  std::uint64_t untimed_ = 0;
  RepeatFinder untimed_sources_;
  std::uint64_t out_of_order_ = 0;
};

}  // namespace ldv
