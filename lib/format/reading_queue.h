// Gathers parsed readings into batches, and holds them back while their order or dates are open.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/tally.h"
#include "format/parse_options.h"
#include "format/time/times.h"
#include "view/readings.h"

namespace ldv::format {

// Whether 01/02 has the day first shows only at a date such as 13/02, so a recording waits for one.
// If none comes, or the stream is live, the order is guessed, with a warning.
class ReadingQueue {
 public:
  using Deliver = std::function<void(ReadingBatch)>;

  ReadingQueue(const ParseOptions& options, bool live, Tally& tally, Deliver deliver);

  // `reading.time` is ignored. False if the date cannot be in the order that the stream uses.
  bool add(Reading& reading, WrittenTime time);
  void add(ReadingBatch batch);
  // Delivers all that need not wait.
  void flush();
  void finish();

 private:
  struct Doubt {
    std::size_t batch;
    std::size_t index;
    Time day_first;
  };

  Time choose(WrittenTime time);
  void guess_order();
  void settle(DateOrder order);
  void deliver_sorted();

  bool sort_;
  bool live_;
  bool day_first_is_usual_;
  Tally& tally_;
  Deliver deliver_;
  ReadingsBuilder builder_;
  std::vector<ReadingBatch> held_;
  std::size_t held_bytes_ = 0;

  DateOrder order_;
  bool guessed_ = false;
  std::vector<Doubt> doubts_;
  WrittenTime last_;
  // How far time has jumped about, if the month is first and if the day is.
  std::array<double, 2> travel_{};
};

}  // namespace ldv::format
