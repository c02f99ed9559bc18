// How a view looks in one kind of light: one picture, or the mean of several that are alike.
#pragma once

#include <cstdint>

#include "vision/image/grid.h"

namespace ldv::vision {

float brightness_of(const Thumbnail<10>& thumbnail);
inline constexpr float kDark = 40;  // A lit street at night is brighter.

// The factor that brings a picture to the usual exposure, at which all thresholds are given.
float gain_for(float brightness);

class Look {
 public:
  // How its pictures were scored. kUnsure is for the first ones, and for a jam in a new light.
  enum class Traffic : std::uint8_t { kFlowing, kUnsure, kJammed };

  explicit Look(const Pixels& pixels, int weight = 1);

  const Pixels& pixels() const { return pixels_; }
  float gain() const { return gain_; }
  bool is_dark() const { return brightness_of(thumbnail_) < kDark; }
  // How many pictures it stands for, up to kMaxWeight, so that old ones fade.
  int weight() const { return weight_; }
  static constexpr int kMaxWeight = 16;

  Traffic traffic() const { return traffic_; }
  bool is_jammed() const { return traffic_ == Traffic::kJammed; }
  void set_traffic(Traffic traffic) { traffic_ = traffic; }

  // How differently the two are lit: the mean difference of their thumbnails, exposure aside.
  float distance_to(const Look& other) const;

  // `rounding`, from 0 to 255, should vary from call to call, or small changes never add up.
  void absorb(const Look& other, unsigned rounding);

 private:
  void measure();

  Pixels pixels_;
  Thumbnail<10> thumbnail_{};
  float gain_ = 1;
  int weight_;
  Traffic traffic_ = Traffic::kFlowing;
};

}  // namespace ldv::vision
