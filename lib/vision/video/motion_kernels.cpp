#include "vision/video/motion_kernels.h"

#include "vision/image/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/video/motion_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ldv::vision::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Bytes>
HWY_INLINE Bytes distance(Bytes a, Bytes b) {
  return hn::Or(hn::SaturatedSub(a, b), hn::SaturatedSub(b, a));
}

// Settles the median bit by bit from the top, which takes eight counts and no sorting.
void median_of(FrameStack frames, std::span<std::uint8_t> median) {
  const hn::ScalableTag<std::uint8_t> bytes;
  const auto rank = hn::Set(bytes, static_cast<std::uint8_t>(frames.size() / 2));
  for (std::size_t i = 0; i < median.size(); i += hn::Lanes(bytes)) {
    auto found = hn::Zero(bytes);
    for (unsigned bit = 128; bit != 0; bit /= 2) {
      const auto trial = hn::Or(found, hn::Set(bytes, static_cast<std::uint8_t>(bit)));
      auto below = hn::Zero(bytes);
      for (const std::uint8_t* frame : frames) {
        below = hn::Sub(below, hn::VecFromMask(bytes, hn::Lt(hn::LoadU(bytes, frame + i), trial)));
      }
      found = hn::IfThenElse(hn::Lt(rank, below), found, trial);
    }
    hn::StoreU(found, bytes, median.data() + i);
  }
}

void distances_of(FrameStack first, FrameStack second, std::span<float> sums,
                  std::span<float> squares) {
  const hn::ScalableTag<float> floats;
  const hn::RebindToSigned<decltype(floats)> ints;
  const hn::Rebind<std::uint8_t, decltype(floats)> bytes;
  for (std::size_t i = 0; i < sums.size(); i += hn::Lanes(floats)) {
    auto sum = hn::Zero(floats);
    auto square = hn::Zero(floats);
    for (std::size_t t = 0; t < first.size(); ++t) {
      const auto away = distance(hn::LoadU(bytes, first[t] + i), hn::LoadU(bytes, second[t] + i));
      const auto deviation = hn::ConvertTo(floats, hn::PromoteTo(ints, away));
      sum = hn::Add(sum, deviation);
      square = hn::MulAdd(deviation, deviation, square);
    }
    hn::StoreU(sum, floats, sums.data() + i);
    hn::StoreU(square, floats, squares.data() + i);
  }
}

void clipped_distances_of(FrameStack first, FrameStack second, std::uint8_t dead_zone,
                          std::uint8_t cap, std::span<std::uint16_t> sums) {
  const hn::ScalableTag<std::uint16_t> words;
  const hn::Rebind<std::uint8_t, decltype(words)> bytes;
  const auto dead = hn::Set(bytes, dead_zone);
  const auto most = hn::Set(bytes, cap);
  for (std::size_t i = 0; i < sums.size(); i += hn::Lanes(words)) {
    auto sum = hn::Zero(words);
    for (std::size_t t = 0; t < first.size(); ++t) {
      const auto change = distance(hn::LoadU(bytes, first[t] + i), hn::LoadU(bytes, second[t] + i));
      sum = hn::Add(sum, hn::PromoteTo(words, hn::Min(hn::SaturatedSub(change, dead), most)));
    }
    hn::StoreU(sum, words, sums.data() + i);
  }
}

std::uint64_t total_of(std::span<const std::uint8_t> first, const std::uint8_t* second) {
  const hn::ScalableTag<std::uint8_t> bytes;
  const hn::ScalableTag<std::uint64_t> longs;
  auto total = hn::Zero(longs);
  for (std::size_t i = 0; i < first.size(); i += hn::Lanes(bytes)) {
    const auto change = distance(hn::LoadU(bytes, first.data() + i), hn::LoadU(bytes, second + i));
    total = hn::Add(total, hn::SumsOf8(change));
  }
  return hn::GetLane(hn::SumOfLanes(longs, total));
}

}  // namespace ldv::vision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ldv::vision {

HWY_EXPORT(median_of);
HWY_EXPORT(distances_of);
HWY_EXPORT(clipped_distances_of);
HWY_EXPORT(total_of);

void temporal_median(FrameStack frames, std::span<std::uint8_t> median) {
  HWY_DYNAMIC_DISPATCH(median_of)(frames, median);
}

void sum_distances(FrameStack first, FrameStack second, std::span<float> sums,
                   std::span<float> squares) {
  HWY_DYNAMIC_DISPATCH(distances_of)(first, second, sums, squares);
}

void sum_clipped_distances(FrameStack first, FrameStack second, std::uint8_t dead_zone,
                           std::uint8_t cap, std::span<std::uint16_t> sums) {
  HWY_DYNAMIC_DISPATCH(clipped_distances_of)(first, second, dead_zone, cap, sums);
}

std::uint64_t total_change(std::span<const std::uint8_t> first, const std::uint8_t* second) {
  return HWY_DYNAMIC_DISPATCH(total_of)(first, second);
}

}  // namespace ldv::vision
#endif
