#include "server/selector_cost.h"

#include <algorithm>
#include <bit>
#include <ctime>

namespace ldv::server {
namespace {

constexpr std::size_t kSamples = 128;
// The first round fills the processor's cache, and any may be disturbed. The quickest counts.
constexpr int kRounds = 3;
constexpr double kLongestRound = 0.01;

// Unlike a clock's, this time does not depend on what else the machine is doing.
double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double seconds_per_reading(const Selector& selector, const History::Part& part) {
  const std::size_t samples = std::min(kSamples, part.readings);
  const double began = thread_seconds();
  std::size_t done = 0;
  while (done < samples) {
    const auto place = (part.arrivals.end() - part.arrivals.begin()) * done / samples;
    const ReadingBatch& batch = *part.arrivals.begin()[static_cast<std::ptrdiff_t>(place)].batch;
    static_cast<void>(selector.matches(batch[done % batch.size()]));
    if (std::has_single_bit(++done) && thread_seconds() - began > kLongestRound) break;
  }
  return (thread_seconds() - began) / static_cast<double>(done);
}

}  // namespace

Time cost_of(const Selector& selector, const History::Part& part) {
  if (selector.matches_everything() || part.readings == 0) return 0;
  double least = seconds_per_reading(selector, part);
  for (int round = 1; round < kRounds; ++round) {
    least = std::min(least, seconds_per_reading(selector, part));
  }
  return from_seconds(least * static_cast<double>(part.readings));
}

}  // namespace ldv::server
