#include "store/writer.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "format/record.h"
#include "store/record_type.h"

namespace ldv::store {
namespace {

constexpr Time kLivePatience = kSecond / 4;
constexpr Time kLastPatience = 10 * kSecond;
constexpr Time kLongestPrunePeriod = 3600 * kSecond;
constexpr Time kPrunesPerRetention = 20;

std::string checked_path(const std::string& path) {
  if (path.empty()) throw Error(Error::Kind::kSetting, "no database is set. Set database=FILE.");
  return path;
}

}  // namespace

Writer::Writer(const WriterSpec& spec)
    : database_(open_database(checked_path(spec.database), Access::kWrite)),
      dataset_(declare_dataset(database_, spec.dataset, spec.mode)),
      table_((spec.mode == Mode::kAppend ? make_history : make_records)(database_, dataset_)),
      retention_(from_seconds(spec.retention)) {}

void Writer::add(std::shared_ptr<const ReadingBatch> batch, Time now) {
  if (batch->size() == 0) return;
  held_size_ += batch->size();
  held_.push_back({std::move(batch), now});
}

std::size_t Writer::flush(Time now, bool last) {
  misfits_ = {};
  if (held_.empty() && !last) return 0;
  if (live_) database_.set_patience(last ? kLastPatience : kLivePatience);
  try {
    Transaction transaction(database_);
    write_held();
    const Time present = live_ ? now : data_time();
    const Time period = std::min(retention_ / kPrunesPerRetention, kLongestPrunePeriod);
    const bool prune =
        retention_ > 0 && present != kNoTime && (last || std::abs(present - pruned_at_) >= period);
    if (prune) table_->remove_before(present - retention_);
    table_->tidy();
    transaction.commit();
    if (prune) pruned_at_ = present;
  } catch (...) {
    table_->forget();
    throw;
  }
  held_.clear();
  return std::exchange(held_size_, 0) - misfits_.count;
}

std::size_t Writer::drop_oldest() {
  const std::size_t size = held_.front().batch->size();
  held_.pop_front();
  held_size_ -= size;
  return size;
}

void Writer::write_held() {
  std::int64_t version =
      reserve_versions(database_, dataset_, static_cast<std::int64_t>(held_size_));
  for (const auto& [batch, arrival] : held_) {
    for (std::size_t i = 0; i < batch->size(); ++i) {
      Reading reading = (*batch)[i];
      if (reading.time == kNoTime) {
        reading.time = arrival;
      } else {
        last_times_ = {last_times_[1], last_times_[2], reading.time};
      }
      try {
        table_->write(reading, ++version);
      } catch (const Misfit& misfit) {
        if (misfits_.count++ > 0) continue;
        misfits_.first = "a reading of " + format::excerpt(reading.source) + " " + misfit.what();
      }
    }
  }
}

// The median of the last three, so that one wrong clock cannot empty the dataset.
Time Writer::data_time() const {
  auto times = last_times_;
  std::ranges::sort(times);
  return times[1];
}

}  // namespace ldv::store
