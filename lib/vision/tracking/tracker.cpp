#include "vision/tracking/tracker.h"

#include <algorithm>
#include <utility>

#include "vision/image/kernels.h"

namespace ldv::vision {
namespace {

constexpr float kLeastOverlap = 0.15F;  // Of a detection with the track that it continues.
constexpr float kCorrection = 0.7F;     // The network's boxes jitter, and optical flow drifts.
constexpr float kLeastChance = 0.6F;    // Of one that starts a track.
constexpr int kMostMisses = 3;          // Searches in a row that did not find a vehicle.
constexpr int kMostHolds = 6;           // And those that took it and another for one.
constexpr int kMostLosses = 3;          // Frames in a row in which optical flow lost it.
constexpr float kLeastMove = 0.3F;      // Of its size, for a vehicle to have moved.

// A detection that fits badly may span two vehicles. It then tells only the size, by its lesser
// side.
Box corrected(const Box& followed, const Box& detected) {
  Box box =
      between(followed, detected, kCorrection * ramp(overlap(followed, detected), 0.2F, 0.8F));
  const float scale = std::lerp(
      1.0F, std::min(detected.width / box.width, detected.height / box.height), kCorrection);
  box.width *= scale;
  box.height *= scale;
  return box;
}

}  // namespace

void Tracker::add(LumaView frame, double time, const VehicleMap* found) {
  frames_.add(frame);
  if (time_) advance(time);
  time_ = time;
  if (found != nullptr) correct(*found, time);
  end_lost_tracks();
}

void Tracker::advance(double time) {
  const auto seconds = static_cast<float>(time - time_.value_or(time));
  passage_.seconds += seconds;
  ++passage_.frames;
  std::vector<Box> boxes;
  boxes.reserve(followed_.size());
  for (const Followed& one : followed_) boxes.push_back(one.track.box());
  sway_ = frames_.sway(boxes);
  std::vector<Vector> guesses;
  guesses.reserve(followed_.size());
  for (const Followed& one : followed_) {
    guesses.push_back(one.track.steps.back().velocity * seconds + sway_);
  }
  const std::vector<std::optional<Vector>> moves = frames_.follow(boxes, guesses);
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    Followed& one = followed_[i];
    const Vector move = moves[i].value_or(guesses[i]);
    one.losses = moves[i] ? 0 : one.losses + 1;
    one.rest += sway_;
    one.flowed += move - sway_;
    one.track.steps.push_back({time, shifted(boxes[i], move), (move - sway_) / seconds});
  }
}

void Tracker::correct(const VehicleMap& found, double time) {
  ++passage_.searches;
  const std::vector<Detection> detections = detect(found);
  struct Match {
    float overlap;
    Followed* one;
    std::size_t detection;
  };
  std::vector<Match> matches;
  for (Followed& one : followed_) {
    ++one.misses;
    for (std::size_t i = 0; i < detections.size(); ++i) {
      const float shared = overlap(one.track.box(), detections[i].box);
      if (shared > kLeastOverlap) matches.push_back({shared, &one, i});
    }
  }
  std::ranges::sort(matches, std::greater(), &Match::overlap);
  std::vector<bool> taken(detections.size());
  for (const Match& match : matches) {
    Followed& one = *match.one;
    if (one.misses == 0 || taken[match.detection]) continue;
    taken[match.detection] = true;
    const Detection& detection = detections[match.detection];
    Track& track = one.track;
    Track::Step& step = track.steps.back();
    step.box = one.losses > 0 ? detection.box : corrected(step.box, detection.box);
    step.detected = true;
    one.misses = one.losses = one.holds = 0;
    const float rate = 1 / static_cast<float>(std::min(++track.detections, 8));
    track.chance = std::lerp(track.chance, detection.chance, rate);
    track.crowding = std::lerp(track.crowding, found.crowding[detection.box.cell()], rate);
    // A passing lorry drags the flow along, and a box may jump. Only a move shows in both.
    const Vector way = centre_of(step.box) - one.rest;
    if (std::min(std::abs(way), std::abs(one.flowed)) > kLeastMove * step.box.size() &&
        alignment(way, one.flowed) > 0.7F) {
      track.heading = 0.5F * track.heading + one.flowed / std::abs(one.flowed);
      track.moved_at = time;
      one.rest = centre_of(step.box);
      one.flowed = {};
    }
  }
  hold_merged(found);
  for (std::size_t i = 0; i < taken.size(); ++i) {
    const auto& [box, chance] = detections[i];
    if (taken[i] || chance < kLeastChance) continue;
    followed_.push_back({.track = {.id = last_id_ = last_id_ % 1'000'000'000 + 1,
                                   .steps = {{.time = time, .box = box, .detected = true}},
                                   .chance = chance,
                                   .crowding = found.crowding[box.cell()],
                                   .moved_at = time},
                         .rest = centre_of(box),
                         .first_size = box.size()});
  }
}

// As two vehicles in one lane drive away, the network takes them for one. Optical flow keeps them
// apart.
void Tracker::hold_merged(const VehicleMap& found) {
  for (Followed& one : followed_) {
    if (one.misses == 0) continue;
    const Box& box = one.track.box();
    const bool recedes = box.size() <= one.first_size && one.track.speed() > 0.25F;
    // Two fast ones close up as they go. In a crawl, two boxes are more often one vehicle.
    const float most_shared = std::lerp(0.5F, 0.85F, ramp(one.track.speed(), 0.3F, 1));
    const auto is_same = [&](const Followed& other) {
      return other.misses == 0 && overlap(other.track.box(), box) > most_shared;
    };
    if (std::ranges::any_of(followed_, is_same)) {
      one.misses = kMostMisses;  // It has slid onto a vehicle that has a track already.
    } else if (recedes && one.losses == 0 && found.chance[box.cell()] > 0.5F &&
               ++one.holds <= kMostHolds) {
      one.misses = 0;
      one.track.steps.back().held = true;
    }
  }
}

void Tracker::end_lost_tracks() {
  const auto goes_on = [](const Followed& one) {
    const Box& box = one.track.box();
    return one.misses < std::min(one.track.detections, kMostMisses) && one.losses < kMostLosses &&
           box.x > 0 && box.y > 0 && box.x < kFineWidth && box.y < kFineHeight;
  };
  const auto lost = std::ranges::stable_partition(followed_, goes_on);
  for (Followed& one : lost) {
    std::vector<Track::Step>& steps = one.track.steps;
    while (steps.size() > 1 && !steps.back().detected && !steps.back().held) steps.pop_back();
    passage_.tracks.push_back(std::move(one.track));
  }
  followed_.erase(lost.begin(), lost.end());
}

std::vector<const Track*> Tracker::tracks() const {
  std::vector<const Track*> tracks;
  tracks.reserve(followed_.size());
  for (const Followed& one : followed_) tracks.push_back(&one.track);
  return tracks;
}

void Tracker::end_clip() { last_id_ = std::exchange(*this, {}).last_id_; }

Passage Tracker::take() {
  for (Followed& one : followed_) {
    passage_.tracks.push_back(one.track);
    one.track.steps = {one.track.steps.back()};
    one.track.is_new = false;
  }
  return std::exchange(passage_, {});
}

}  // namespace ldv::vision
