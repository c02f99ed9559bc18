// Recognises a still that the camera has sent before.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vision/image/grid.h"

namespace ldv::vision {

// A copy may be encoded anew, may have a clock that ticks near its top or bottom, and may come
// from a cache that is several pictures behind.
class RepeatFinder {
 public:
  // Remembers the picture if it is new.
  bool is_repeat(const Pixels& pixels, double time);

 private:
  using Print = Thumbnail<5>;
  static constexpr std::size_t kPrints = 12;
  static constexpr std::size_t kHashes = 32;

  // Returns whether a clock in them has ticked since the last picture.
  bool note_captions(const Pixels& pixels);
  bool note_near_copy(std::size_t hash, bool ticked, double time);

  // Rings of the newest pictures, and of the newest near copies of them.
  std::array<Print, kPrints> prints_{};
  std::size_t print_count_ = 0;
  std::array<std::size_t, kHashes> hashes_{};
  std::size_t hash_count_ = 0;

  std::array<std::uint8_t, kPixelCount / 3> captions_{};  // The top and bottom sixths.
  int variants_ = 0;  // Near copies since the last new picture, no two of them the same.
  double first_variant_time_ = 0;
  bool noisy_ = false;  // Near copies from this camera are new pictures of a still scene.
};

}  // namespace ldv::vision
