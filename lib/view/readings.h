// Readings, and the columnar batches that carry them.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"
#include "view/attributes.h"
#include "view/source_names.h"

namespace ldv {

// How the readings of a stream are timed.
enum class Timing {
  kRecorded,  // A file or folder, read as fast as it comes.
  kReceipt,   // Live.
  kLogged,    // Live, with stamps from a log.
};

inline constexpr std::int64_t kNoSeq = std::numeric_limits<std::int64_t>::min();

// A reading's value is a finite number or one of these two. Compare with the functions below.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kNullValue = std::numeric_limits<double>::infinity();

inline bool is_absent(double value) { return std::isnan(value); }
inline bool is_null(double value) { return std::isinf(value); }
// A measured number as a reading's value: one that is not finite is an error report.
inline double value_or_null(double number) { return std::isfinite(number) ? number : kNullValue; }

// One reading, borrowed from a batch or about to be copied into one.
struct Reading {
  std::string_view source;
  std::int64_t seq = kNoSeq;
  Time time = kNoTime;
  double value = kNoValue;
  // All other fields, `topic` among them, and a `value` that is text or a boolean.
  AttributesView attributes;

  // Any field by its name; null if it is missing. `time` is in seconds.
  Value field(std::string_view name) const;
};

// Immutable once built. `sources`, `times` and `values` have one entry per reading; so do the other
// columns, unless they are empty because no reading needs them.
struct ReadingBatch {
  struct Extent {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  std::shared_ptr<const SourceNames> names;
  std::vector<SourceId> sources;
  std::vector<Time> times;
  std::vector<double> values;
  std::vector<std::int64_t> seqs;
  std::vector<Extent> attribute_extents;  // Into `packed_attributes`.
  std::string packed_attributes;
  // With Timing::kLogged: when the log received these readings, and whether it holds no later ones.
  Time log_time = kNoTime;
  bool caught_up = false;

  std::size_t size() const { return sources.size(); }
  std::int64_t seq(std::size_t index) const { return seqs.empty() ? kNoSeq : seqs[index]; }
  AttributesView attributes(std::size_t index) const {
    if (attribute_extents.empty()) return {};
    const Extent extent = attribute_extents[index];
    return AttributesView({packed_attributes.data() + extent.offset, extent.size});
  }
  Reading operator[](std::size_t index) const {
    return {(*names)[sources[index]].view(), seq(index), times[index], values[index],
            attributes(index)};
  }
};

// Makes the batches of one stream. Keep it for the whole stream: its ids are what consumers cache.
class ReadingsBuilder {
 public:
  // Enough to make the cost of a buffer vanish, and few enough to stay in the processor's cache.
  static constexpr std::size_t kGoodSize = 8192;

  void add(const Reading& reading) { add(intern(reading.source), reading); }

  // For producers that already know the source: `reading.source` is ignored. An id is good for as
  // long as names() is the same table, and only take() may change that.
  void add(SourceId source, const Reading& reading);
  SourceId intern(std::string_view source) { return interner_.intern(source); }
  std::shared_ptr<const SourceNames> names() const { return interner_.names(); }

  std::size_t size() const { return batch_.size(); }
  bool full() const;
  ReadingBatch take();

 private:
  void add_attributes(AttributesView attributes);

  SourceInterner interner_;
  ReadingBatch batch_;
  std::size_t last_size_ = 0;
};

}  // namespace ldv
