// The readings of a window, in the order of their stamps, in chunks that any number of readers
// share.
#pragma once

#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "core/time.h"
#include "view/attributes.h"
#include "view/view_batch.h"

namespace ldv {

// How many readings the window had admitted before this one.
using Position = std::int64_t;
inline constexpr Position kNoPosition = -1;

struct Entry {
  Time stamp = 0;
  double value = 0;
  Attributes attributes;
  Slot slot = 0;
  // Twice back(), plus one if owns_attributes(). Bit fields would be written a byte at a time.
  std::uint32_t link = 0;

  // How far back its source's previous entry is, or 0. That one may have expired.
  std::uint32_t back() const { return link / 2; }
  // Whether `attributes` were allocated for this entry, and not shared with the previous one.
  bool owns_attributes() const { return link % 2 != 0; }
};
static_assert(sizeof(Entry) <= 32);

// The window writes each entry once, before any reader is told of it.
class Chunk {
 public:
  static constexpr Position kSize = 2048;

  explicit Chunk(Position first) : first_(first) {}
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  ~Chunk() { std::destroy_n(entries, with_attributes_); }

  Position first() const { return first_; }
  const Entry& operator[](Position position) const { return entries[index_of(position)]; }
  // Positions are written in order. The entry is made in place: to copy one that has just been
  // written in parts would stall the processor.
  void write(Position position, Time stamp, double value, const Attributes& attributes, Slot slot,
             std::uint32_t link) {
    if (!attributes.view().empty()) with_attributes_ = index_of(position) + 1;
    new (&entries[index_of(position)]) Entry{stamp, value, attributes, slot, link};
  }

 private:
  static std::size_t index_of(Position position) {
    return static_cast<std::size_t>(position) % kSize;
  }

  Position first_;
  std::size_t with_attributes_ = 0;  // Later entries have nothing to release.
  // Unconstructed until written, which saves two passes over memory that is not in the cache.
  union {
    Entry entries[kSize];
  };
};

// A run of consecutive chunks.
class WindowLog {
 public:
  // The chunk follows the last one, unless the log is empty.
  void append(std::shared_ptr<const Chunk> chunk);
  // Lets go of the chunks that lie wholly before `position`.
  void drop_before(Position position) {
    while (begin_ + Chunk::kSize <= position && begin_ < end_) drop_first();
  }

  Position begin() const { return begin_; }
  Position end() const { return end_; }
  const std::shared_ptr<const Chunk>& chunk_at(Position position) const {
    return ring_[index_of(position)];
  }
  const Entry& operator[](Position position) const { return (*chunk_at(position))[position]; }

  // For a reader that is at `position` and moving on. By then the entries have left the cache.
  void prefetch(Position position) const {
    constexpr Position kAhead = 128;
    if (position + kAhead < end_) __builtin_prefetch(&(*this)[position + kAhead]);
  }

 private:
  void drop_first();
  std::size_t index_of(Position position) const {
    return (static_cast<std::size_t>(position) / Chunk::kSize) & mask_;
  }

  std::vector<std::shared_ptr<const Chunk>> ring_;  // Its size is a power of two.
  std::size_t mask_ = 0;
  Position begin_ = 0;
  Position end_ = 0;
};

}  // namespace ldv
