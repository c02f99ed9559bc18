#include "vision/tracking/stops.h"

#include <algorithm>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "vision/image/opencv.h"

namespace ldv::vision {
namespace {

constexpr double kRestSeconds = 1.5;   // From which a vehicle stands.
constexpr double kLongestHidden = 3;   // Seconds.
constexpr double kLongestPause = 900;  // Between two clips.
// How long a vehicle may have stood before traffic is seen to pass it, and still have that counted.
constexpr double kLongestDoubt = 8;
constexpr double kParkedAfter = 3600;
constexpr float kSameLook = 0.8F;      // A correlation.
constexpr float kFlowingSpeed = 0.5F;  // In a vehicle's sizes a second.
constexpr float kBeside = 2.5F;        // In its sizes: about two lanes.
constexpr double kLongestGap = 30;     // Seconds without a passing vehicle, in traffic that flows.
constexpr float kHabit = 3.5F;         // Stops in one place, within about
constexpr double kHabitSeconds = 86'400;
constexpr float kSmallestStop = 9;  // Pixels. Anything smaller may as well be a post.

bool are_alike_in_size(const Box& a, const Box& b, float logarithm = 0.9F) {
  return std::abs(std::log(a.size() / b.size())) < logarithm;
}

// At the picture's edge, the rest of a queue or of a parked row may be out of view.
bool is_in_full_view(const Box& box) {
  return box.size() >= kSmallestStop && std::min(box.x, kFineWidth - box.x) > 0.6F * box.width &&
         std::min(box.y, kFineHeight - box.y) > 0.6F * box.height;
}

float sizes_apart(const Box& a, const Box& b) {
  return std::hypot((a.x - b.x) / (a.width + b.width), (a.y - b.y) / (a.height + b.height)) * 2;
}

}  // namespace

// Of length 1 and with a mean of 0, so that the product of two is their correlation.
Stops::Patch Stops::look_of(LumaView frame, const Box& box) {
  cv::Mat part;
  cv::getRectSubPix(as_mat(frame), cv::Size(cvCeil(box.width), cvCeil(box.height)), {box.x, box.y},
                    part, CV_32F);
  Patch look{};
  cv::Mat small(8, 8, CV_32F, look.data());
  cv::resize(part, small, small.size(), 0, 0, cv::INTER_AREA);
  small -= cv::mean(small);
  small /= cv::norm(small) + 1e-3;
  return look;
}

void Stops::shift(Vector by) {
  for (Stop& stop : stops_) stop.box = shifted(stop.box, by);
}

void Stops::note_passers(Stop& stop, double time, const std::vector<const Track*>& tracks,
                         const DirectionMap& directions) {
  // Oncoming and cross traffic flows beside a vehicle that waits at a light too.
  const Vector way =
      stop.heading != Vector() ? stop.heading : directions.heading_at(centre_of(stop.box));
  for (const Track* track : tracks) {
    if (!track->has_moved() || track->speed() < kFlowingSpeed) continue;
    // Where it comes closest, within a search or so from now.
    const Vector velocity = track->steps.back().velocity;
    const float until = ((centre_of(stop.box) - centre_of(track->box())) / velocity).real();
    const Box beside = shifted(track->box(), until * velocity);
    if (std::abs(until) < 0.6F + 1 / track->speed() && are_alike_in_size(beside, stop.box, 0.6F) &&
        sizes_apart(beside, stop.box) < kBeside &&
        (way == Vector() || alignment(way, track->heading) > 0.7F) &&
        std::ranges::count(stop.passers, track->id, &Stop::Passer::id) == 0) {
      stop.passers.push_back({track->id, time});
    }
  }
  std::erase_if(stop.passers,
                [&](const Stop::Passer& passer) { return time - passer.time > kLongestGap; });
}

// Not in a queue, nor in a parked row. Two that were seen to stop together may have collided.
bool Stops::is_alone(const Stop& stop) const {
  std::vector<const Stop*> group = {&stop};
  for (std::size_t i = 0; i < group.size() && group.size() < 3; ++i) {
    for (const Stop& other : stops_) {
      if (other.chance > 0.5F && are_alike_in_size(other.box, group[i]->box) &&
          sizes_apart(other.box, group[i]->box) < 2.5F && std::ranges::count(group, &other) == 0) {
        group.push_back(&other);
      }
    }
  }
  return group.size() == 1 ||
         (group.size() == 2 && stop.heading != Vector() && group[1]->heading != Vector());
}

void Stops::recognise(Stop& stop, LumaView frame, double seconds,
                      const std::vector<const Track*>& tracks) {
  const Patch look = look_of(frame, stop.box);
  stop.hidden += seconds;
  if (std::inner_product(look.begin(), look.end(), stop.look.begin(), 0.0F) < kSameLook) return;
  stop.hidden = 0;
  float chance = 0;
  for (const Track* track : tracks) {
    if (track->steps.back().detected && overlap(track->box(), stop.box) > 0.3F)
      chance = track->chance;
  }
  stop.chance = std::lerp(stop.chance, chance, 0.1F);
  // The look follows the light, and too slowly to follow a crawl.
  const auto rate = static_cast<float>(seconds / 60);
  std::ranges::transform(stop.look, look, stop.look.begin(),
                         [&](float old, float now) { return std::lerp(old, now, rate); });
  cv::normalize(stop.look, stop.look);
}

void Stops::judge(Stop& stop, double time) {
  const Vector reach(stop.box.width / 2, stop.box.height / 2);
  // So that a parked car, or a sign that looks like one, is not found anew each morning.
  if (stop.is_usual && time - stop.came > kParkedAfter) {
    for_motion_cells(centre_of(stop.box), reach,
                     [&](std::size_t cell) { habit_.at(cell) = 2 * kHabit; });
  }
  // One that was not seen to arrive may be parked, or scenery, and it takes more to rule that out.
  const bool arrived = stop.heading != Vector();
  const bool flows = stop.passers.size() >= (arrived ? 1U : 2U) &&
                     stop.chance > (arrived || stop.seconds > 0 ? 0.5F : kSureVehicle);
  if (!flows || stop.is_usual || !is_in_full_view(stop.box) || !is_alone(stop)) {
    stop.seconds = 0;
    stop.since = std::max(stop.since, time - kLongestDoubt);
    return;
  }
  if (stop.hidden == 0) stop.seconds = time - stop.since;
  stop.is_usual = stop.seconds > kParkedAfter;
  if (stop.seconds < kLongestDoubt || std::exchange(stop.counted, true)) return;
  for_motion_cells(centre_of(stop.box), reach, [&](std::size_t cell) { ++habit_.at(cell); });
}

void Stops::update(LumaView frame, double time, const Tracker& tracker,
                   const DirectionMap& directions) {
  const double elapsed = time - std::exchange(time_, time).value_or(time);
  if (elapsed < 0 || elapsed > kLongestPause) stops_.clear();
  const auto kept = static_cast<float>(std::exp(-std::max(elapsed, 0.0) / kHabitSeconds));
  for (float& count : habit_) count *= kept;
  const double watched = std::clamp(elapsed, 0.0, 1.0);
  const std::vector<const Track*> tracks = tracker.tracks();

  for (Stop& stop : stops_) {
    // Those that passed before a pause say nothing less of the traffic for it.
    for (Stop::Passer& passer : stop.passers) passer.time += elapsed - watched;
    note_passers(stop, time, tracks, directions);
    recognise(stop, frame, watched, tracks);
    if (stop.hidden > 0 && elapsed > kLongestHidden) stop.seconds = 0;
  }
  std::erase_if(
      stops_, [](const Stop& stop) { return stop.hidden > kLongestHidden || stop.chance < 0.1F; });

  for (const Track* track : tracks) {
    const Box& box = track->box();
    const auto is_there = [&](const Stop& stop) { return overlap(stop.box, box) > 0.2F; };
    if (time - track->moved_at < kRestSeconds || !track->steps.back().detected ||
        std::ranges::any_of(stops_, is_there))
      continue;
    stops_.push_back({.box = box,
                      .look = look_of(frame, box),
                      .heading = track->heading,
                      .came = track->moved_at,
                      .since = track->moved_at,
                      .chance = track->chance,
                      .is_usual = habit_.at(motion_cell_at(centre_of(box))) > kHabit});
  }
  for (Stop& stop : stops_) judge(stop, time);
}

double Stops::longest(const std::function<bool(const Box&)>& wanted) const {
  double seconds = 0;
  for (const Stop& stop : stops_) {
    if (wanted(stop.box)) seconds = std::max(seconds, stop.seconds);
  }
  return seconds;
}

std::vector<Box> Stops::boxes() const {
  std::vector<Box> boxes;
  for (const Stop& stop : stops_) {
    if (stop.seconds > 0) boxes.push_back(stop.box);
  }
  return boxes;
}

void Stops::save(ArchiveWriter& archive) const { archive.put(habit_); }

void Stops::load(ArchiveReader& archive) {
  for (float& count : habit_) count = archive.get(0.0F, 1e9F);
}

}  // namespace ldv::vision
