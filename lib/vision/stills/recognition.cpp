#include "vision/stills/recognition.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace ldv::vision {
namespace {

// In cells: a tenth of the picture still counts as the same view.
constexpr Reach kSlip{7, 6};
constexpr Reach kPan{24, 18};

// A look of many pictures has no vehicles in it, so it is the better one to line up with.
const Look& likeliest_look(std::span<const Look> looks, const Look& picture) {
  return *std::ranges::min_element(looks, {}, [&](const Look& look) {
    return look.distance_to(picture) / std::cbrt(static_cast<float>(look.weight()));
  });
}

Outline zoomed(const Look& picture, int zoom) {
  return Outline(Look(undo_pose(picture.pixels(), {.zoom = zoom})));
}

Match locate(const Outline& outline, const Outline& reference, Shift guess) {
  const Match near = outline.match_near(reference, guess);
  return near.likeness >= kSurelySamePreset ? near : outline.match(reference, kSlip);
}

// Zooms a step at a time for as long as that helps. A poor match may be several steps out.
Recognition refine_zoom(const Look& picture, const Outline& reference, Recognition best) {
  const auto improves = [&](int zoom) {
    constexpr float kClearGain = 1.04F;
    if (std::abs(zoom) > Pose::kMaxZoom) return false;
    const Match match = locate(zoomed(picture, zoom), reference, best.pose.shift);
    if (match.likeness <= kClearGain * best.likeness) return false;
    best = {match.likeness, {zoom, match.shift}};
    return true;
  };
  if (best.likeness < kSurelySamePreset) {
    for (const int zoom : {0, -3, 3, -6, 6}) improves(zoom);
  }
  for (const int step : {-1, 1}) {
    while (improves(best.pose.zoom + step)) {
    }
  }
  return best;
}

}  // namespace

std::optional<Recognition> recognise(const Look& picture, const Outline& outline,
                                     std::span<const Look> looks, Pose last) {
  const Outline own = last.zoom == 0 ? outline : zoomed(picture, last.zoom);
  const Look& likeliest = likeliest_look(looks, picture);
  Outline reference(likeliest);
  Match match = locate(own, reference, last.shift);
  for (const Look& look : looks) {
    if (match.likeness >= kSurelySamePreset) break;
    if (&look == &likeliest) continue;
    const Outline other(look);
    if (const Match better = own.match(other, kSlip); better.likeness > match.likeness) {
      match = better;
      reference = other;
    }
  }
  if (match.likeness < kSameView) return std::nullopt;

  constexpr float kWellLinedUp = 0.55F;
  Recognition found{match.likeness, {last.zoom, match.shift}};
  if (found.likeness < kWellLinedUp) found = refine_zoom(picture, reference, found);
  // After a pan, long kerbs and lane lines still match a little where they were.
  constexpr float kPanned = 1.3F;
  if (found.likeness < kSurelySamePreset &&
      own.match(reference, kPan).likeness > kPanned * found.likeness) {
    return std::nullopt;
  }
  return found;
}

}  // namespace ldv::vision
