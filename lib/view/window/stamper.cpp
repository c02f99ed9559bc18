#include "view/window/stamper.h"

#include <string>
#include <utility>

#include "core/error.h"

namespace ldv {
namespace {

// How many readings must be amiss before a recording is refused: a few at its end, and many before
// that, when better ones may yet come.
constexpr std::uint64_t kEnoughAtTheEnd = 4;
constexpr std::uint64_t kEnoughOnTheWay = 1'000'000;

std::string describe(const Reading& reading, const char* fault, Time other) {
  std::string text = "dropped a reading of \"" + std::string(reading.source) + "\" whose time, ";
  append_seconds(text, reading.time);
  text += std::string(", is more than ttl ") + fault + ", ";
  append_seconds(text, other);
  return text + ". If the recording is not in time order, set sort=true on ldvparse.";
}

}  // namespace

void Stamper::replay(const std::shared_ptr<const ReadingBatch>& batch) {
  const std::vector<Time>& times = batch->times;
  if (times.empty()) return;
  release_held(times.front());

  stamps_ = times;
  for (std::size_t i = take_in_order(times, 0); i < times.size(); i = take_in_order(times, i + 1)) {
    if (i + 1 < times.size()) {
      stamps_[i] = stamp(*batch, i, times[i + 1]);
    } else if (leaps(times[i])) {
      held_ = batch;
      stamps_[i] = kNoTime;
    } else {
      stamps_[i] = stamp(*batch, i, kNoTime);
    }
  }
  seen_ += times.size();
  // Readings with no times and each of another source are a snapshot: all are of instant 0.
  if (untimed_ == seen_) {
    for (std::size_t i = 0; i < times.size(); ++i) untimed_sources_.add((*batch)[i].source);
  }
  check(kEnoughOnTheWay);
  window_.offer(*batch, 0, stamps_);
}

// Moves past the times from `index` on that are their own stamps, and says where they end.
std::size_t Stamper::take_in_order(std::span<const Time> times, std::size_t index) {
  if (previous_ == kNoTime) return index;
  const Time ttl = window_.spec().ttl;
  Time previous = previous_;
  for (; index < times.size() && times[index] >= previous && times[index] <= previous + ttl;
       ++index) {
    previous = times[index];
  }
  previous_ = previous;
  return index;
}

void Stamper::finish() {
  release_held(kNoTime);
  check(kEnoughAtTheEnd);
}

bool Stamper::leaps(Time time) const {
  return time != kNoTime && (previous_ == kNoTime || time > previous_ + window_.spec().ttl);
}

void Stamper::release_held(Time next) {
  if (!held_) return;
  const auto batch = std::exchange(held_, nullptr);
  const Time held_stamp = stamp(*batch, batch->size() - 1, next);
  window_.offer(*batch, batch->size() - 1, {&held_stamp, 1});
}

// kNoTime if the reading is dropped. `next` is the time of the reading after it, if that has one.
Time Stamper::stamp(const ReadingBatch& batch, std::size_t index, Time next) {
  Time time = batch.times[index];
  if (time == kNoTime) {
    ++untimed_;
    time = previous_ == kNoTime ? 0 : previous_;
  } else if (time < previous_) {
    return stamp_late(batch[index]);
  } else if (leaps(time) && next != kNoTime && time > next + window_.spec().ttl) {
    ++out_of_order_;
    tally_.drop("too-early", [&] { return describe(batch[index], "ahead of the next", next); });
    return kNoTime;
  }
  if (first_ == kNoTime) first_ = time;
  return previous_ = time;
}

Time Stamper::stamp_late(const Reading& reading) {
  const Time behind = previous_ - reading.time;
  const bool dropped = behind > window_.spec().ttl;
  // Clocks that disagree a little make many readings a little late. Sorting by source makes them
  // late by a good part of the whole recording.
  if (dropped || behind > (previous_ - first_) / 10) ++out_of_order_;
  if (!dropped) return previous_;
  tally_.drop("too-late", [&] { return describe(reading, "behind an earlier one's", previous_); });
  return kNoTime;
}

void Stamper::check(std::uint64_t enough_to_judge) const {
  const bool all_seen = enough_to_judge == kEnoughAtTheEnd;
  if (untimed_ == seen_ && !untimed_sources_.all_differ() &&
      (all_seen || untimed_ >= enough_to_judge)) {
    throw Error(Error::Kind::kInput,
                "no reading of the recording has a time, and a source has several. On ldvparse, "
                "name the field with time-field, or space the rows with interval=SECONDS.");
  }
  if (out_of_order_ >= enough_to_judge && out_of_order_ > seen_ / 4) {
    throw Error(Error::Kind::kInput,
                "the recording is not in time order: " + std::to_string(out_of_order_) + " of " +
                    std::to_string(seen_) +
                    " readings are out of place. Set sort=true on ldvparse.");
  }
}

}  // namespace ldv
