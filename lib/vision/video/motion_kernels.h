// The per-pixel arithmetic of frame differencing, in SIMD chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ldv::vision {

// The same pixels at up to 255 moments. Frames are as long as the output, a multiple of 256.
using FrameStack = std::span<const std::uint8_t* const>;

// Each pixel's median over time; the upper one for an even number of frames.
void temporal_median(FrameStack frames, std::span<std::uint8_t> median);

// For each pixel, the sums of d and of d squared, where d is the distance between a frame of
// `first` and its fellow in `second`.
void sum_distances(FrameStack first, FrameStack second, std::span<float> sums,
                   std::span<float> squares);

// The sums of as much of d as lies beyond `dead_zone`, up to `cap`.
void sum_clipped_distances(FrameStack first, FrameStack second, std::uint8_t dead_zone,
                           std::uint8_t cap, std::span<std::uint16_t> sums);

// The sum of the distances between two frames' pixels.
std::uint64_t total_change(std::span<const std::uint8_t> first, const std::uint8_t* second);

}  // namespace ldv::vision
