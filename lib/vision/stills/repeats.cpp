#include "vision/stills/repeats.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <span>
#include <string_view>

namespace ldv::vision {
namespace {

constexpr int kPrintColumns = kGridWidth / 5;
constexpr int kPrintRows = kGridHeight / 5;
constexpr int kCaptionRows = 4;  // Of a print, at the top and at the bottom.

// Encoding moves a block's mean by up to 4 levels; the least change in real traffic was 15.
constexpr int kEncodingError = 5;

bool is_near_copy(const Thumbnail<5>& a, const Thumbnail<5>& b) {
  constexpr int kMostClockBlocks = 2 * kPrintColumns;
  int changed = 0;
  for (int y = 0; y < kPrintRows; ++y) {
    int in_row = 0;
    for (std::size_t i = index_of(0, y, kPrintColumns); i < index_of(0, y + 1, kPrintColumns);
         ++i) {
      in_row += static_cast<int>(std::abs(a[i] - b[i]) > kEncodingError);
    }
    if (in_row > 0 && y >= kCaptionRows && y < kPrintRows - kCaptionRows) return false;
    changed += in_row;
  }
  return changed <= kMostClockBlocks;
}

std::size_t hash_between_captions(const Pixels& pixels) {
  // A change in a caption spreads to the edge of its JPEG blocks, so keep well clear.
  constexpr std::size_t kMargin = kPixelCount / 4;
  const auto* middle = reinterpret_cast<const char*>(&pixels[kMargin]);
  return std::hash<std::string_view>()({middle, kPixelCount - 2 * kMargin});
}

}  // namespace

bool RepeatFinder::is_repeat(const Pixels& pixels, double time) {
  const Print print = thumbnail_of<5>(pixels);
  const std::size_t hash = hash_between_captions(pixels);
  const bool near_copy =
      std::ranges::any_of(std::span(prints_).first(std::min(print_count_, kPrints)),
                          [&](const Print& old) { return is_near_copy(print, old); });
  const bool ticked = note_captions(pixels);
  if (near_copy) return note_near_copy(hash, ticked, time);
  prints_[print_count_++ % kPrints] = print;
  hashes_[hash_count_++ % kHashes] = hash;
  variants_ = 0;
  return false;
}

bool RepeatFinder::note_captions(const Pixels& pixels) {
  // Encoding anew moved a pixel by up to 52 levels, and a clock's new digit by 100 or more.
  constexpr int kNewDigit = 75;
  const auto before = captions_;
  const auto half = static_cast<std::ptrdiff_t>(captions_.size() / 2);
  std::copy(pixels.end() - half, pixels.end(),
            std::copy_n(pixels.begin(), half, captions_.begin()));
  return !std::ranges::equal(before, captions_,
                             [](int a, int b) { return std::abs(a - b) < kNewDigit; });
}

// A new encoding looks just like a live camera's noise on a still scene. But an encoder repeats
// itself and noise never does, and a copy that is given a new clock stays the same elsewhere.
bool RepeatFinder::note_near_copy(std::size_t hash, bool ticked, double time) {
  constexpr int kNoisyVariants = 8;
  constexpr double kNoisySeconds = 300;
  if (std::ranges::find(hashes_, hash) != hashes_.end()) {
    variants_ = 0;
    return true;
  }
  hashes_[hash_count_++ % kHashes] = hash;
  if (noisy_ || ticked) return false;
  if (variants_++ == 0) first_variant_time_ = time;
  noisy_ = variants_ >= kNoisyVariants && std::abs(time - first_variant_time_) >= kNoisySeconds;
  return !noisy_;
}

}  // namespace ldv::vision
