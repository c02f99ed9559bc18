#include "vision/stills/cues.h"

#include <algorithm>
#include <cmath>

#include "vision/image/kernels.h"
#include "vision/image/quantile.h"

namespace ldv::vision {
namespace {

constexpr float kSobelEnergy = 64;

// The picture's edges, ready to be compared.
struct Subject {
  explicit Subject(const Look& picture)
      : edges(sobel(picture.pixels())), gain(picture.gain()), energy(product(edges, gain)) {}

  CellMap product(const Edges& other, float other_gain) const {
    return box_blur(cell_products(edges, other, gain * other_gain / kSobelEnergy), 1);
  }

  Edges edges;
  float gain;
  CellMap energy;
};

const Look* find_same_jam(const Look& picture, std::span<const Look> looks) {
  // Two pictures of dense, moving traffic are further apart than this. Sway leaves less.
  constexpr float kSameJam = 2.5F;
  constexpr float kSamePicture = 1;
  if (looks.size() < 2) return nullptr;
  const Look& nearest = *std::ranges::min_element(
      looks, {}, [&](const Look& look) { return look.distance_to(picture); });
  if (nearest.traffic() == Look::Traffic::kFlowing) return nullptr;
  return nearest.distance_to(picture) < (nearest.is_jammed() ? kSameJam : kSamePicture) ? &nearest
                                                                                        : nullptr;
}

// The mean of the looks, leaning to those that are lit like the picture.
Look usual_look(const Look& picture, std::span<const Look> looks, const Look* left_out) {
  Pixels mean{};
  float total = 0;
  for (const Look& look : looks) {
    if (&look == left_out) continue;
    constexpr float kJamDistance = 8;  // No one jam may outweigh the rest, or it would not blur.
    const float distance =
        std::max(look.distance_to(picture), look.is_jammed() ? kJamDistance : 0) + 2;
    const float weight =
        std::sqrt(static_cast<float>(look.weight())) * look.gain() / (distance * distance);
    total += weight;
    mix_bytes(mean.data(), look.pixels().data(),
              static_cast<unsigned>(std::lround(256 * weight / total)), 128, mean);
  }
  return Look(mean);
}

CellMap corners_of(const Subject& subject) {
  const auto moment = [&](const Slopes& a, const Slopes& b) {
    return box_blur(cell_products(a, b, subject.gain * subject.gain / kSobelEnergy), 1);
  };
  // The smaller eigenvalue of the structure tensor.
  const CellMap xy = moment(subject.edges.x, subject.edges.y);
  const CellMap excess =
      add_scaled(moment(subject.edges.x, subject.edges.x), -0.5F, subject.energy);
  const CellMap spread = square_roots(add_scaled(multiply(excess, excess), 1, multiply(xy, xy)));
  return square_roots(add_scaled(add_scaled({}, 0.5F, subject.energy), -1, spread));
}

CellMap darkening_of(const Look& picture, const Look& usual) {
  const auto shade = [](const Look& look) {
    return logarithms(cell_means(look.pixels(), look.gain()), 10);
  };
  const CellMap darker = add_scaled(shade(usual), -1, shade(picture));
  // A cloud darkens the surroundings too.
  return box_blur(maximum(add_scaled(darker, -1, box_blur(darker, 7)), {}), 1);
}

CellMap change_of(const CellMap& aa, const CellMap& ab, const CellMap& bb) {
  const CellMap faint = filled(4);
  const CellMap both = add_scaled(aa, 1, bb);
  return divide(box_blur(add_scaled(both, -2, ab), 1), add_scaled(box_blur(both, 1), 1, faint));
}

}  // namespace

CellMap change_between(const Look& picture, const Look& other) {
  const Subject a(picture);
  const Subject b(other);
  return change_of(a.energy, a.product(b.edges, b.gain), b.energy);
}

Cues measure_cues(const Look& picture, Pose pose, std::span<const Look> looks) {
  const Subject subject(picture);
  Cues cues{.edges = square_roots(subject.energy), .corners = corners_of(subject)};
  if (looks.empty()) return cues;
  const Look* same_jam = find_same_jam(picture, looks);
  cues.same_jam = same_jam != nullptr;
  CellMap residual = subject.energy;
  const auto explain_by = [&](const Look& look) {
    const Subject known(look);
    const CellMap shared = subject.product(known.edges, known.gain);
    if (&look != same_jam) keep_least_residual(subject.energy, shared, known.energy, residual);
    if (&look == &looks.back()) cues.change = change_of(subject.energy, shared, known.energy);
  };
  const Look usual = usual_look(picture, looks, same_jam);
  std::ranges::for_each(looks, explain_by);
  explain_by(usual);
  cues.darkening = darkening_of(picture, usual);
  cues.contrast = sum(square_roots(add_scaled(subject.energy, -1, residual))) / kCellCount;
  cues.novelty = square_roots(residual);
  clear_unseen(cues.novelty, pose);
  cues.noise = quantile(cues.novelty, 0.3F);
  return cues;
}

}  // namespace ldv::vision
