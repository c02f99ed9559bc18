#include "server/history.h"

#include <algorithm>

namespace ldv::server {
namespace {

template <typename... Columns>
std::size_t bytes_of(const Columns&... columns) {
  return ((columns.capacity() * sizeof(columns[0])) + ...);
}

std::size_t size_of(const ReadingBatch& batch) {
  return sizeof(batch) + bytes_of(batch.sources, batch.times, batch.values, batch.seqs,
                                  batch.attribute_extents, batch.packed_attributes);
}

}  // namespace

void History::add(Arrival arrival, bool in_sequence) {
  if (!in_sequence) irregular_at_ = arrival.stamp;
  arrival.readings_before = readings_ever_;
  readings_ever_ += arrival.batch->size();
  readings_ += arrival.batch->size();
  bytes_ += size_of(*arrival.batch);
  arrivals_.push_back(std::move(arrival));
  while (bytes_ > max_bytes_) {
    const auto message = [&] {
      return "the readings held have reached " + std::to_string(max_bytes_) +
             " bytes, so a new view starts without the oldest. Shorten max-ttl, or raise "
             "max-bytes.";
    };
    tally_.drop("over-max-bytes", message, arrivals_.front().batch->size());
    drop_oldest();
  }
}

void History::expire(Time now) {
  while (!arrivals_.empty()) {
    // The last reading of a recorded batch may be stamped only with the next batch.
    const std::size_t judge = arrivals_.front().recorded ? 1 : 0;
    if (judge == arrivals_.size() || arrivals_[judge].stamp + max_ttl_ > now) return;
    drop_oldest();
  }
}

History::Part History::part_for(Time now, Time ttl) const {
  // Expired readings matter only for how they stamp later ones, or make them out of sequence.
  const Time from = now == kNoTime || irregular_at_ > now - ttl ? kNoTime : now - ttl;
  const auto first = std::ranges::partition_point(arrivals_, [&](const Arrival& arrival) {
    return !arrival.recorded && arrival.stamp <= from;
  });
  return {{first, arrivals_.end()},
          first == arrivals_.end() ? 0 : readings_ever_ - first->readings_before};
}

void History::drop_oldest() {
  readings_ -= arrivals_.front().batch->size();
  bytes_ -= size_of(*arrivals_.front().batch);
  arrivals_.pop_front();
}

}  // namespace ldv::server
