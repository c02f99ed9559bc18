// Writes a stream of readings to a dataset, many to a transaction, and removes the old ones.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <string>

#include "store/table.h"

namespace ldv::store {

struct WriterSpec {
  std::string database;
  std::string dataset = "readings";
  Mode mode = Mode::kUpsert;
  double retention = 0;  // Seconds; 0 keeps everything.
};

// Readings that did not fit the dataset's type, and were left out.
struct Misfits {
  std::size_t count = 0;
  std::string first;  // What was wrong with the first.
};

class Writer {
 public:
  explicit Writer(const WriterSpec& spec);

  // Retention counts back from the clock for a live stream, and else from the data's own time. A
  // live stream does not wait long for another writer, until its last flush.
  void set_live(bool live) { live_ = live; }
  // Holds the readings until flush(). Those with no time are stored with `now`.
  void add(std::shared_ptr<const ReadingBatch> batch, Time now);
  // Returns the number written. If it throws, they are all still held. Old readings are removed
  // now and then, and always with `last`.
  std::size_t flush(Time now, bool last = false);
  // Those of the last flush that returned.
  const Misfits& misfits() const { return misfits_; }
  std::size_t held() const { return held_size_; }
  // Gives up the oldest batch that is held, and returns its size.
  std::size_t drop_oldest();

 private:
  struct Held {
    std::shared_ptr<const ReadingBatch> batch;
    Time arrival = 0;
  };

  void write_held();
  Time data_time() const;

  Database database_;
  Dataset dataset_;
  std::unique_ptr<Table> table_;
  Time retention_;
  bool live_ = false;
  std::deque<Held> held_;
  std::size_t held_size_ = 0;
  Misfits misfits_;
  std::array<Time, 3> last_times_ = {kNoTime, kNoTime, kNoTime};
  Time pruned_at_ = -kMaxTime;
};

}  // namespace ldv::store
