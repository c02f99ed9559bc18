#include "view/readings.h"

#include <utility>

#include "core/error.h"

namespace ldv {
namespace {

constexpr std::size_t kGoodAttributeBytes = 1 << 20;

}  // namespace

Value Reading::field(std::string_view name) const {
  if (name == "source") return source;
  if (name == "value" && std::isfinite(value)) return value;
  if (name == "seq" && seq != kNoSeq) return static_cast<double>(seq);
  if (name == "time" && time != kNoTime) return to_seconds(time);
  return attributes.find(name).value_or(Null());
}

void ReadingsBuilder::add(SourceId source, const Reading& reading) {
  if (batch_.sources.empty()) {
    batch_.sources.reserve(last_size_);
    batch_.times.reserve(last_size_);
    batch_.values.reserve(last_size_);
  }
  if (!reading.attributes.empty() || !batch_.attribute_extents.empty()) {
    add_attributes(reading.attributes);
  }
  if (reading.seq != kNoSeq || !batch_.seqs.empty()) {
    batch_.seqs.resize(size(), kNoSeq);
    batch_.seqs.push_back(reading.seq);
  }
  batch_.sources.push_back(source);
  batch_.times.push_back(reading.time);
  batch_.values.push_back(reading.value);
}

void ReadingsBuilder::add_attributes(AttributesView attributes) {
  auto& extents = batch_.attribute_extents;
  extents.resize(size());
  if (!extents.empty() && batch_.attributes(size() - 1) == attributes) {
    extents.push_back(extents.back());
    return;
  }
  const std::size_t offset = batch_.packed_attributes.size();
  const std::string_view packed = attributes.packed();
  if (offset + packed.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw Error(Error::Kind::kLimit, "a batch of readings holds more than 4 GB of attributes");
  }
  batch_.packed_attributes += packed;
  extents.push_back(
      {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(packed.size())});
}

bool ReadingsBuilder::full() const {
  return size() >= kGoodSize || batch_.packed_attributes.size() >= kGoodAttributeBytes;
}

ReadingBatch ReadingsBuilder::take() {
  last_size_ = size();
  batch_.names = interner_.names();
  interner_.forget_if_stale();
  return std::exchange(batch_, {});
}

}  // namespace ldv
