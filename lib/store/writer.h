// Writes a stream of readings to a dataset, many to a transaction, and removes the old ones.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "core/retention_clock.h"
#include "store/jams.h"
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
  // Throws if the file or the dataset cannot be used. If that may pass, as on a full disk, flush()
  // tries again instead.
  explicit Writer(WriterSpec spec);

  // Retention counts back from the clock for a live stream, and else from the data's own time. A
  // live stream does not wait long for another writer, until its last flush.
  void set_live(bool live) { live_ = live; }
  // Of an archive, the readings that an earlier run has appended are left out.
  void set_archive(bool is_archive) { is_archive_ = is_archive; }
  // The wall clock less the steady time that flush() is given.
  void set_correction(Time correction) { correction_ = correction; }
  // Holds the readings until flush(). Those with no time are stored with `now`.
  void add(std::shared_ptr<const ReadingBatch> batch, Time now);
  // Holds a jam's raising or ending likewise. These are never given up, but their pictures may be.
  void add(Jam jam);
  // The jams that go on. A live stream's first flush ends any other that the log has as open.
  void set_open_jams(std::vector<Jam> open) { open_jams_ = std::move(open); }
  // Returns the number written. If it throws, they are all still held. Old readings are removed
  // now and then, and always with `last`.
  std::size_t flush(Time now, bool last = false);
  // Those of the last flush that returned.
  const Misfits& misfits() const { return misfits_; }
  std::size_t repeats() const { return repeats_; }
  std::size_t held() const { return held_size_; }
  bool is_idle() const { return held_.empty() && held_jams_.empty(); }
  // Gives up the oldest batch that is held, and returns its size.
  std::size_t drop_oldest();

 private:
  struct Held {
    std::shared_ptr<const ReadingBatch> batch;
    Time arrival = 0;
  };

  struct File {
    File(const WriterSpec& spec, Time patience);

    Database database;
    Dataset dataset;
    std::unique_ptr<Table> table;
  };

  void write_held(File& file);
  void write_jams(File& file, Time now);
  Time data_time() const;
  Time data_horizon() const;

  WriterSpec spec_;
  std::unique_ptr<File> file_;
  Time retention_;
  std::optional<RetentionClock> clock_;  // Of a live stream.
  Time correction_ = 0;
  bool live_ = false;
  bool is_archive_ = false;
  std::deque<Held> held_;
  std::size_t held_size_ = 0;
  std::vector<Jam> held_jams_;
  std::size_t held_picture_bytes_ = 0;
  std::optional<std::vector<Jam>> open_jams_;
  bool has_committed_ = false;
  Misfits misfits_;
  std::size_t repeats_ = 0;
  std::array<Time, 3> last_times_ = {kNoTime, kNoTime, kNoTime};
  Time pruned_before_ = -2 * kMaxTime;
};

}  // namespace ldv::store
