// Source names interned as small numbers, so that a batch of readings holds no strings.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/shared_text.h"

namespace ldv {

using SourceId = std::uint32_t;

// A table that only grows, and whose entries never move. One thread appends while others read the
// ids in the batches that they were handed. Consumers may cache by the table's identity and the id.
class SourceNames {
 public:
  const SharedText& operator[](SourceId id) const {
    const auto [segment, offset] = locate(id);
    return segments_[segment][offset];
  }

  // For the producer alone.
  SourceId append(std::string_view name);
  SourceId size() const { return size_; }

 private:
  // Segment k holds 2^k names.
  static std::pair<unsigned, SourceId> locate(SourceId id) {
    const unsigned segment = std::bit_width(id + 1) - 1;
    return {segment, id + 1 - (SourceId{1} << segment)};
  }

  std::array<std::vector<SharedText>, 32> segments_;
  SourceId size_ = 0;
};

// A producer's way from names to ids.
class SourceInterner {
 public:
  SourceInterner();
  SourceInterner(SourceInterner&&) noexcept;
  SourceInterner& operator=(SourceInterner&&) noexcept;
  ~SourceInterner();

  SourceId intern(std::string_view name);
  std::shared_ptr<const SourceNames> names() const;

  // Call between batches. Starts an empty table if this one has filled with names that do not come
  // back, so that memory stays flat while sources come and go. Earlier ids are then void.
  void forget_if_stale();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ldv
