#include "cluster/keys.h"

#include <xxhash.h>

namespace ldv::cluster {

std::uint64_t hash_of(std::string_view key, std::uint64_t seed) {
  return XXH3_64bits_withSeed(key.data(), key.size(), seed);
}

std::size_t bytes_of(const ReadingBatch& batch) {
  constexpr std::size_t kPerReading = 40;
  return sizeof batch + batch.size() * kPerReading + batch.packed_attributes.capacity();
}

ReadingBatch select(const ReadingBatch& batch, const std::function<bool(std::size_t)>& wanted) {
  ReadingBatch part{.names = batch.names, .log_time = batch.log_time, .caught_up = batch.caught_up};
  ReadingBatch::Extent last_taken;
  ReadingBatch::Extent last_written;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!wanted(i)) continue;
    part.sources.push_back(batch.sources[i]);
    part.times.push_back(batch.times[i]);
    part.values.push_back(batch.values[i]);
    if (!batch.seqs.empty()) part.seqs.push_back(batch.seqs[i]);
    if (batch.attribute_extents.empty()) continue;
    const ReadingBatch::Extent extent = batch.attribute_extents[i];
    if (extent.offset != last_taken.offset || extent.size != last_taken.size) {
      last_taken = extent;
      last_written = {static_cast<std::uint32_t>(part.packed_attributes.size()), extent.size};
      part.packed_attributes += batch.attributes(i).packed();
    }
    part.attribute_extents.push_back(last_written);
  }
  return part;
}

}  // namespace ldv::cluster
