// Makes one value for each interval out of one for each frame.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "core/time.h"

namespace ldv {

// An interval begins with its first frame, and its mean is timed by the end of its last.
class IntervalMean {
 public:
  using Report = std::function<void(Time time, double mean)>;

  explicit IntervalMean(Report report) : report_(std::move(report)) {}

  // `duration` is 0 if it is not known. An interval then ends only with the frame after it.
  void add(Time time, Time duration, double value, Time interval) {
    if (time + kRounding >= began_ + interval) finish();
    if (count_++ == 0) began_ = time;
    sum_ += value;
    end_ = time + duration;
    if (end_ + kRounding < began_ + interval) return;
    end_ = std::max(end_, began_ + interval);
    finish();
  }

  // Reports the frames since the last mean, if there are any.
  void finish() {
    if (count_ == 0) return;
    const double mean = sum_ / static_cast<double>(count_);
    clear();
    report_(end_, mean);
  }

  void clear() {
    sum_ = 0;
    count_ = 0;
  }

 private:
  // A frame's time and its duration have each been cut to microseconds.
  static constexpr Time kRounding = 2;

  Report report_;
  Time began_ = 0;
  Time end_ = 0;
  double sum_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace ldv
