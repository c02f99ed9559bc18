#include "server/history.h"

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

void History::drop_oldest() {
  readings_ -= arrivals_.front().batch->size();
  bytes_ -= size_of(*arrivals_.front().batch);
  arrivals_.pop_front();
}

}  // namespace ldv::server
