#include "format/reading_queue.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "format/limits.h"

namespace ldv::format {
namespace {

bool writes_day_first(std::string_view zone) {
  return zone.find('/') != std::string_view::npos && !zone.starts_with("America/") &&
         !zone.starts_with("US/") && !zone.starts_with("Etc/");
}

// With the index that sorting adds.
std::size_t bytes_to_hold(const ReadingBatch& batch) {
  constexpr std::size_t kPerReading = 64;
  return batch.size() * kPerReading + batch.packed_attributes.size();
}

}  // namespace

ReadingQueue::ReadingQueue(const ParseOptions& options, bool live, Tally& tally, Deliver deliver)
    : sort_(options.sort),
      live_(live),
      day_first_is_usual_(writes_day_first(options.timezone)),
      tally_(tally),
      deliver_(std::move(deliver)),
      order_(options.date_order) {}

bool ReadingQueue::add(Reading& reading, WrittenTime time) {
  reading.time = time.month_first;
  if (time.month_first != time.day_first) {
    reading.time = choose(time);
    if (reading.time == kNoTime) return false;
  }
  last_ = time;
  builder_.add(reading);
  if (builder_.full()) flush();
  return true;
}

Time ReadingQueue::choose(WrittenTime time) {
  if (time.month_first == kNoTime || time.day_first == kNoTime) {
    if (order_ == DateOrder::kAuto || std::exchange(guessed_, false)) {
      settle(time.month_first == kNoTime ? DateOrder::kDayFirst : DateOrder::kMonthFirst);
    }
  } else if (order_ == DateOrder::kAuto) {
    if (last_.valid()) {
      travel_[0] += std::abs(to_seconds(time.month_first - last_.month_first));
      travel_[1] += std::abs(to_seconds(time.day_first - last_.day_first));
    }
    if (live_ && !sort_) {
      guess_order();
    } else {
      doubts_.push_back({held_.size(), builder_.size(), time.day_first});
    }
  }
  return order_ == DateOrder::kDayFirst ? time.day_first : time.month_first;
}

void ReadingQueue::guess_order() {
  const bool alike = std::abs(travel_[0] - travel_[1]) < 86'400;
  const bool day_first = alike ? day_first_is_usual_ : travel_[1] < travel_[0];
  tally_.drop("guessed-date-order", [&] {
    return std::string("dates such as 01/02/2026 can be read in two ways, and are taken to have ") +
           (day_first ? "the day first. If not, set date-order=month-first."
                      : "the month first. If not, set date-order=day-first.");
  });
  guessed_ = true;
  settle(day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst);
}

void ReadingQueue::settle(DateOrder order) {
  order_ = order;
  if (builder_.size() > 0) held_.push_back(builder_.take());
  for (const Doubt& doubt : std::exchange(doubts_, {})) {
    if (order == DateOrder::kDayFirst) held_[doubt.batch].times[doubt.index] = doubt.day_first;
  }
}

void ReadingQueue::add(ReadingBatch batch) {
  held_bytes_ += bytes_to_hold(batch);
  held_.push_back(std::move(batch));
  flush();
}

void ReadingQueue::flush() {
  if (builder_.size() > 0) return add(builder_.take());
  if (!sort_ && doubts_.empty()) {
    held_bytes_ = 0;
    for (ReadingBatch& batch : std::exchange(held_, {})) deliver_(std::move(batch));
  } else if (held_bytes_ > kMaxHeldBytes) {
    throw Error(Error::Kind::kLimit,
                "the readings held back pass the limit of " + in_mebibytes(kMaxHeldBytes) +
                    (sort_ ? ". Sort the file beforehand, instead of with sort=true."
                           : ". Set date-order, so that none need wait."));
  }
}

void ReadingQueue::finish() {
  if (!doubts_.empty()) guess_order();
  flush();
  if (sort_) deliver_sorted();
}

// A reading with no time stays behind the one before it.
void ReadingQueue::deliver_sorted() {
  struct Place {
    Time time;
    std::uint32_t batch;
    std::uint32_t index;
  };
  const std::vector<ReadingBatch> batches = std::exchange(held_, {});
  held_bytes_ = 0;
  std::vector<Place> places;
  Time time = kNoTime;
  for (std::uint32_t batch = 0; batch < batches.size(); ++batch) {
    for (std::uint32_t index = 0; index < batches[batch].size(); ++index) {
      if (batches[batch].times[index] != kNoTime) time = batches[batch].times[index];
      places.push_back({time, batch, index});
    }
  }
  std::ranges::stable_sort(places, {}, &Place::time);
  for (const Place& place : places) {
    builder_.add(batches[place.batch][place.index]);
    if (builder_.full() || &place == &places.back()) deliver_(builder_.take());
  }
}

}  // namespace ldv::format
