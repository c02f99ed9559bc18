#include "store/writer.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "format/record.h"
#include "store/record_type.h"

namespace ldv::store {
namespace {

constexpr Time kLivePatience = kSecond / 4;
constexpr Time kStartPatience = 2 * kSecond;
constexpr Time kLastPatience = 10 * kSecond;
constexpr Time kRecordingPatience = 30 * kSecond;
constexpr Time kLongestPrunePeriod = 3600 * kSecond;
constexpr Time kPrunesPerRetention = 20;
constexpr std::size_t kMostPictureBytes = 64U << 20U;

std::string checked_path(const std::string& path) {
  if (path.empty()) throw Error(Error::Kind::kSetting, "no database is set. Set database=FILE.");
  return path;
}

}  // namespace

Writer::File::File(const WriterSpec& spec, Time patience)
    : database(open_database(checked_path(spec.database), Access::kWrite)) {
  database.set_patience(patience);
  dataset = declare_dataset(database, spec.dataset, spec.mode);
  table = (spec.mode == Mode::kAppend ? make_history : make_records)(database, dataset);
}

Writer::Writer(WriterSpec spec)
    : spec_(std::move(spec)), retention_(from_seconds(spec_.retention)) {
  try {
    file_ = std::make_unique<File>(spec_, kStartPatience);
  } catch (const DatabaseError& error) {
    if (!error.may_pass()) throw;
  }
}

void Writer::add(std::shared_ptr<const ReadingBatch> batch, Time now) {
  if (batch->size() == 0) return;
  held_size_ += batch->size();
  held_.push_back({std::move(batch), now});
}

void Writer::add(Jam jam) {
  if (held_picture_bytes_ > kMostPictureBytes) std::string().swap(jam.picture);
  held_picture_bytes_ += jam.picture.size();
  held_jams_.push_back(std::move(jam));
}

std::size_t Writer::flush(Time now, bool last) {
  misfits_ = {};
  repeats_ = 0;
  if (is_idle() && !last) return 0;
  const Time patience = !live_ ? kRecordingPatience : last ? kLastPatience : kLivePatience;
  if (!file_) file_ = std::make_unique<File>(spec_, patience);
  file_->database.set_patience(patience);
  Table& table = *file_->table;
  try {
    Transaction transaction(file_->database);
    if (live_ && retention_ > 0 && !clock_) clock_.emplace(retention_, table.newest(), now);
    write_held(*file_);
    write_jams(*file_, now);
    const Time horizon = clock_ ? clock_->horizon(now, correction_) : data_horizon();
    const Time period = std::min(retention_ / kPrunesPerRetention, kLongestPrunePeriod);
    const bool prune = retention_ > 0 && horizon != kNoTime &&
                       (last || std::abs(horizon - pruned_before_) >= period);
    if (prune) table.remove_before(horizon);
    table.tidy();
    transaction.commit();
    if (prune) pruned_before_ = horizon;
  } catch (...) {
    table.forget();
    throw;
  }
  held_.clear();
  held_jams_.clear();
  held_picture_bytes_ = 0;
  has_committed_ = true;
  return std::exchange(held_size_, 0) - misfits_.count - repeats_;
}

std::size_t Writer::drop_oldest() {
  const std::size_t size = held_.front().batch->size();
  held_.pop_front();
  held_size_ -= size;
  return size;
}

void Writer::write_held(File& file) {
  std::int64_t version =
      reserve_versions(file.database, file.dataset, static_cast<std::int64_t>(held_size_));
  for (const auto& [batch, arrival] : held_) {
    for (std::size_t i = 0; i < batch->size(); ++i) {
      Reading reading = (*batch)[i];
      if (reading.time == kNoTime) {
        reading.time = arrival;
      } else {
        last_times_ = {last_times_[1], last_times_[2], reading.time};
      }
      if (is_archive_ && file.table->had(reading, version)) {
        ++repeats_;
        continue;
      }
      try {
        file.table->write(reading, ++version);
      } catch (const Misfit& misfit) {
        if (misfits_.count++ > 0) continue;
        misfits_.first = "a reading of " + format::excerpt(reading.source) + " " + misfit.what();
      }
    }
  }
}

void Writer::write_jams(File& file, Time now) {
  const Time present = live_ ? now + correction_ : data_time();
  if (open_jams_ && !has_committed_ && present != kNoTime)
    end_unheard_jams(file.database, file.dataset.id, present);
  for (const Jam& jam : held_jams_) log_jam(file.database, file.dataset.id, jam);
  if (!open_jams_) return;
  prolong_jams(file.database, file.dataset.id, *open_jams_, present);
  if (live_ && !has_committed_) end_other_jams(file.database, file.dataset.id, *open_jams_);
}

// The median of the last three times, so that one wrong clock cannot empty the dataset.
Time Writer::data_time() const {
  auto times = last_times_;
  std::ranges::sort(times);
  return times[1];
}

Time Writer::data_horizon() const {
  return data_time() == kNoTime ? kNoTime : data_time() - retention_;
}

}  // namespace ldv::store
