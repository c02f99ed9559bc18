// Decides whether a picture shows a known view, and finds its pose in it.
#pragma once

#include <optional>
#include <span>

#include "vision/stills/look.h"
#include "vision/stills/outline.h"
#include "vision/stills/pose.h"

namespace ldv::vision {

// Unrelated views reach a likeness of 0.15. One view by day and by night has 0.25 or more.
inline constexpr float kSameView = 0.18F;
inline constexpr float kSurelySamePreset = 0.35F;

struct Recognition {
  float likeness = 0;
  Pose pose;
};

// `looks` are the view's, `last` is the pose of its newest picture, and `outline` is the picture's.
std::optional<Recognition> recognise(const Look& picture, const Outline& outline,
                                     std::span<const Look> looks, Pose last);

}  // namespace ldv::vision
