#include "vision/stills/look.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "vision/image/kernels.h"

namespace ldv::vision {

float brightness_of(const Thumbnail<10>& thumbnail) {
  return static_cast<float>(std::accumulate(thumbnail.begin(), thumbnail.end(), 0)) /
         static_cast<float>(thumbnail.size());
}

float gain_for(float brightness) {
  constexpr float kUsual = 110;
  constexpr float kDarkest = 20;  // Below this, more gain would only bring out noise.
  return kUsual / std::max(brightness, kDarkest);
}

Look::Look(const Pixels& pixels, int weight) : pixels_(pixels), weight_(weight) { measure(); }

float Look::distance_to(const Look& other) const {
  const auto own_gain = static_cast<int>(256 * gain_);
  const auto other_gain = static_cast<int>(256 * other.gain_);
  int total = 0;
  for (std::size_t i = 0; i < thumbnail_.size(); ++i) {
    total += std::abs(thumbnail_[i] * own_gain - other.thumbnail_[i] * other_gain);
  }
  return static_cast<float>(total) / static_cast<float>(256 * thumbnail_.size());
}

void Look::absorb(const Look& other, unsigned rounding) {
  const int total = weight_ + other.weight_;
  mix_bytes(pixels_.data(), other.pixels_.data(),
            static_cast<unsigned>(256 * other.weight_ / total), rounding, pixels_);
  if (other.weight_ == weight_) traffic_ = std::max(traffic_, other.traffic_);
  if (other.weight_ > weight_) traffic_ = other.traffic_;
  weight_ = std::min(total, kMaxWeight);
  measure();
}

void Look::measure() {
  thumbnail_ = thumbnail_of<10>(pixels_);
  gain_ = gain_for(brightness_of(thumbnail_));
}

}  // namespace ldv::vision
