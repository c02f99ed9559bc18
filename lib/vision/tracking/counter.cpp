#include "vision/tracking/counter.h"

#include <algorithm>

namespace ldv::vision {
namespace {

constexpr float kLeastSize = 8;           // One output of the network.
constexpr double kShortestTiming = 0.35;  // Seconds.
constexpr std::size_t kMostSpeeds = 4096;

}  // namespace

// Each line is a strip, so that a vehicle counts by the share of it that it has crossed. A box that
// jitters then adds nothing, and a track that is broken in two still adds up to one.
void VehicleCounter::Crossings::add(float from, float to) {
  for (std::size_t line = 0; line < kLines; ++line) {
    const auto beyond = [&](float place) {
      return std::clamp(place * kLines - static_cast<float>(line), 0.0F, 1.0F);
    };
    lately.at(line) += beyond(to) - beyond(from);
    usually.at(line) += beyond(to) - beyond(from);
  }
}

// Vehicles are missed far away, and a line near an edge spans only part of the road. So only the
// lines count that have long had about the most.
double VehicleCounter::Crossings::count() const {
  const float most = std::ranges::max(usually);
  double total = 0;
  int lines = 0;
  for (std::size_t line = 0; line < kLines; ++line) {
    if (usually.at(line) <= std::min(0.85F * most, most - 1.5F) || usually.at(line) <= 0.3F * most)
      continue;
    total += lately.at(line);
    ++lines;
  }
  return lines > 0 ? std::max(total / lines, 0.0) : 0;
}

void VehicleCounter::add(const Passage& passage, const DirectionMap& directions,
                         const CellMap& region, const Stream* only) {
  totals_.seconds += passage.seconds;
  totals_.frames += passage.frames;
  totals_.searches += passage.searches;
  for (const Track& track : passage.tracks) {
    const Stream* stream = directions.stream_of(track);
    if (only != nullptr && stream != only) continue;
    for (std::size_t i = track.is_new ? 0 : 1; i < track.steps.size(); ++i) {
      const Box& box = track.steps[i].box;
      if (!stands_in(region, box)) continue;
      if (track.steps[i].detected) add_detection(track, box);
      if (i == 0 || stream == nullptr) continue;
      const auto along = [&](const Box& at) {
        const Vector middle(kFineWidth / 2.0F, kFineHeight / 2.0F);
        return 0.5F + ((centre_of(at) - middle) / stream->heading).real() / (2 * std::abs(middle));
      };
      crossings_[stream->name].add(along(track.steps[i - 1].box), along(box));
    }
    add_speed(track, region);
  }
}

void VehicleCounter::add_detection(const Track& track, const Box& box) {
  ++totals_.detections;
  if (track.detections > 1) ++totals_.followed;
  if (box.size() >= kLeastSize) ++totals_.near;
}

// By optical flow alone, since the network's boxes jitter by more than a slow vehicle moves.
void VehicleCounter::add_speed(const Track& track, const CellMap& region) {
  Vector metres;
  double seconds = 0;
  for (std::size_t i = 1; ground_ && i < track.steps.size(); ++i) {
    const Track::Step& step = track.steps[i];
    // The foot of a vehicle that is cut off is not in the picture.
    if (!stands_in(region, step.box) || step.box.y + step.box.height / 2 > kFineHeight - 2)
      continue;
    const double elapsed = step.time - track.steps[i - 1].time;
    const Box midway = shifted(step.box, step.velocity * static_cast<float>(-elapsed / 2));
    metres +=
        ground_->velocity({.box = midway, .velocity = step.velocity}) * static_cast<float>(elapsed);
    seconds += elapsed;
  }
  if (seconds >= kShortestTiming && totals_.speeds.size() < kMostSpeeds) {
    totals_.speeds.push_back(static_cast<float>(3.6 * std::abs(metres) / seconds));
  }
}

void VehicleCounter::describe(Measure& measure) const {
  if (totals_.searches == 0 || 4 * totals_.near < totals_.detections - totals_.searches) return;
  measure.vehicles = static_cast<double>(totals_.detections) / totals_.searches;
  if (totals_.seconds >= kLongestTrackedStep * totals_.frames ||
      2 * totals_.followed < totals_.detections - totals_.searches) {
    return;
  }
  measure.flow = 0;
  for (const auto& [name, crossings] : crossings_) {
    *measure.flow += crossings.count() * 3600 / totals_.seconds;
  }
  if (std::vector<float> speeds = totals_.speeds; !speeds.empty()) {
    std::ranges::sort(speeds);
    measure.speed = (speeds[speeds.size() / 2] + speeds[(speeds.size() - 1) / 2]) / 2;
  }
}

void VehicleCounter::restart() {
  constexpr double kUsualSeconds = 600;
  const auto kept = static_cast<float>(std::exp(-totals_.seconds / kUsualSeconds));
  for (auto& [name, crossings] : crossings_) {
    crossings.lately = {};
    for (float& count : crossings.usually) count *= kept;
  }
  totals_ = {};
}

}  // namespace ldv::vision
