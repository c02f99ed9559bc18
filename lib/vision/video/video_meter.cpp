#include "vision/video/video_meter.h"

#include <algorithm>
#include <utility>

#include "vision/video/vehicle_score.h"

namespace ldv::vision {
namespace {

constexpr double kMeasurePeriod = 5;  // Seconds, at most.
constexpr double kLookPeriod = 2.5;   // Seconds between the scene's checks, at least.
constexpr double kLeastSpan = 1.7;
constexpr std::size_t kLeastFrames = 3;

Verdict too_early() { return {Status::kLearning, "fewer than 2 seconds of video so far"}; }

bool is_usable(const Observation& look) {
  return look.status == Status::kOk || look.status == Status::kLearning;
}

// Traffic all over the picture leaves too little scenery to know the view by. A turn changes every
// cell too, but only once, which gives a lag ratio of about 0.1.
bool is_crowded(const MotionMap& map) {
  const auto moves = [](const MotionCell& cell) {
    return cell.activity > 0.1F && cell.lag_ratio > 0.3F;
  };
  return std::ranges::count_if(map, moves) > std::ssize(map) / 2;
}

// Where nothing has moved yet, only its looks tell a standstill from an empty road.
Measure measure_of(const VideoScore& video, const Score& still) {
  const double doubt = 1 - video.confidence;
  return {std::max(video.value, doubt * still.value),
          std::max(video.occupancy, doubt * still.occupancy), video.motion};
}

void restrict_to(const LumaPlane& mask, LumaPlane& cells) {
  for (int y = 0; y < kMotionRows; ++y) {
    for (int x = 0; x < kMotionColumns; ++x) cells.row(y)[x] &= mask.row(y)[x];
  }
}

}  // namespace

VideoMeter::VideoMeter(std::shared_ptr<const Model> model, const std::vector<Zone>& zones,
                       LumaView mask)
    : model_(std::move(model)), latest_(too_early()) {
  mark(zones, mask);
}

void VideoMeter::mark(const std::vector<Zone>& zones, LumaView mask) {
  const LumaPlane road = mask.empty() ? LumaPlane(kMotionColumns, kMotionRows, 1)
                                      : rasterise(mask, kMotionColumns, kMotionRows);
  regions_.clear();
  for (const Zone& zone : zones) {
    regions_.push_back({rasterise(zone, kMotionColumns, kMotionRows), true});
    restrict_to(road, regions_.back().cells);
  }
  if (zones.empty()) regions_.push_back({road, !mask.empty()});
  end_clip();
}

bool VideoMeter::add(LumaView picture, double time, Scene& scene) {
  if (history_.size() == 0 && !look_) counted_until_ = time;
  history_.add(picture, time);
  fault_.reset();
  fresh_ = true;

  // The first measure is made early, to have something to show, and is too rough to count.
  const bool first = !measured_at_ && has_enough();
  const bool overdue = time - counted_until_ >= kMeasurePeriod;
  if (first || overdue) measure(time, scene);
  if (overdue) count_latest(time);
  return first || overdue;
}

void VideoMeter::look(double time, bool crowded, Scene& scene) {
  if (look_ && time - looked_at_ < kLookPeriod) return;
  look_ = scene.observe(history_.newest(), time, InputKind::kVideo, crowded);
  looked_at_ = time;
}

bool VideoMeter::has_enough() const {
  return history_.size() >= kLeastFrames && history_.span() >= kLeastSpan;
}

void VideoMeter::measure(double time, Scene& scene) {
  fresh_ = false;
  const Shot shot = history_.shot();
  const MotionMap map = measure_motion(shot);
  const bool crowded = is_crowded(map);
  look(time, crowded, scene);
  if (look_ && !is_usable(*look_)) {
    latest_ = {look_->status, look_->detail};
    if (look_->status == Status::kMoved) leave_view(look_->detail);
    measured_at_ = time;
    return;
  }
  if (!look_ || !has_enough()) {
    latest_ = too_early();
    return;
  }
  if (!crowded && !memory_.fits(map)) {
    if (measured_at_) {
      leave_view("the camera has turned or zoomed");
      return;
    }
    memory_ = {};
  }
  memory_.update(map, measured_at_ ? time - *measured_at_ : history_.span());
  measured_at_ = time;
  latest_ = {};
  std::optional<ShotVehicles> vehicles;
  if (model_) vehicles.emplace(*model_, shot, map, memory_);
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    VideoScore score = score_region(regions_[i], shot, map, memory_);
    if (vehicles) score = vehicles->score(regions_[i], score);
    latest_.zones.push_back(measure_of(score, look_->zones.at(i)));
  }
}

// The frames at hand span both views, and teach nothing about either.
void VideoMeter::leave_view(const std::string& detail) {
  latest_ = {Status::kMoved, detail};
  memory_ = {};
  history_.clear();
  sums_.clear();
  weight_ = 0;
}

void VideoMeter::count_latest(double time) {
  const double seconds = time - std::exchange(counted_until_, time);
  if (latest_.status != Status::kOk) return;
  sums_.resize(latest_.zones.size());
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const Measure& measure = latest_.zones[i];
    sums_[i].value += seconds * measure.value;
    sums_[i].occupancy += seconds * measure.occupancy;
    sums_[i].motion = sums_[i].motion.value_or(0) + seconds * measure.motion.value_or(0);
  }
  weight_ += seconds;
}

Verdict VideoMeter::conclude(double time, Scene& scene) {
  if (fresh_) {
    measure(time, scene);
  } else if (fault_) {
    latest_ = {fault_->status, fault_->detail};
  }
  count_latest(time);
  Verdict verdict = latest_;
  for (std::size_t i = 0; weight_ > 0 && i < verdict.zones.size(); ++i) {
    verdict.zones[i] = {sums_[i].value / weight_, sums_[i].occupancy / weight_,
                        sums_[i].motion.value_or(0) / weight_};
  }
  sums_.clear();
  weight_ = 0;
  return verdict;
}

void VideoMeter::end_clip() {
  history_.clear();
  look_.reset();
  fault_.reset();
  measured_at_.reset();
  fresh_ = false;
  latest_ = too_early();
  sums_.clear();
  weight_ = 0;
}

}  // namespace ldv::vision
