#include "vision/video/video_meter.h"

#include <algorithm>
#include <utility>

#include "vision/video/vehicle_score.h"

namespace ldv::vision {
namespace {

constexpr double kMeasurePeriod = 5;  // Seconds, at most.
constexpr double kLookPeriod = 2.5;   // Seconds between the scene's checks, at least.
constexpr double kShortestStep = 0.075;
// Seconds of video. A queue creeps sooner or later, so what has not moved by then is a car park.
constexpr double kLongestFirstStandstill = 60;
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

Carriageway carriageway_of(const Stream& stream, Measure measure) {
  measure.carriageway = stream.name;
  return {measure,
          stream.road,
          {stream.heading.real() / kFineWidth, stream.heading.imag() / kFineHeight}};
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
  if (model_) traffic_.emplace(model_);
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
  has_zones_ = !zones.empty();
  whole_ = {road, !mask.empty()};
  if (zones.empty()) regions_.push_back(whole_);
  if (traffic_) traffic_->mark(zones, mask);
  end_clip();
}

// Fast vehicles are followed through one more frame between each two of the history.
bool VideoMeter::wants(double time) const {
  return history_.wants(time) || (traffic_ && sampled_at_ && time - *sampled_at_ >= kShortestStep);
}

bool VideoMeter::add(LumaView picture, double time, Scene& scene) {
  if (!history_.wants(time)) {
    if (traffic_) traffic_->add(picture, time, true);
    sampled_at_.reset();
    return false;
  }
  sampled_at_ = time;
  if (history_.size() == 0 && !look_) counted_until_ = time;
  history_.add(picture, time);
  if (traffic_) history_.note(traffic_->add(history_.newest(), time, false));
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
    if (traffic_) traffic_->end_clip();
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
    forget_view();
  }
  const double elapsed = measured_at_ ? time - *measured_at_ : history_.span();
  memory_.update(map, elapsed);
  watched_ += elapsed;
  measured_at_ = time;
  score(shot, map);
}

void VideoMeter::score(const Shot& shot, const MotionMap& map) {
  std::optional<ShotVehicles> vehicles;
  if (model_) vehicles.emplace(*model_, shot, map, memory_);
  const auto score_of = [&](const Region& region) {
    const VideoScore score = score_region(region, shot, map, memory_);
    return vehicles ? vehicles->score(region, score) : score;
  };
  latest_ = {};
  for (std::size_t i = 0; look_ && i < regions_.size(); ++i) {
    latest_.zones.push_back(measure_of(score_of(regions_[i]), look_->zones.at(i)));
  }
  if (!traffic_) return;
  traffic_->count(memory_);
  for (std::size_t i = 0; i < latest_.zones.size(); ++i) traffic_->describe(i, latest_.zones[i]);
  const auto measure_in = [&](const LumaPlane& cells) {
    Region region{cells};
    restrict_to(whole_.cells, region.cells);
    return measure_of(score_of(region), {});
  };
  const std::vector<Stream>& streams = traffic_->streams();
  std::vector<Measure> sides;
  for (const Stream& stream : streams) {
    Measure& side = sides.emplace_back(measure_in(stream.side));
    if (stream.has_moved || !vehicles || watched_ > kLongestFirstStandstill) continue;
    LumaPlane queue = stream.road;
    restrict_to(whole_.cells, queue);
    side.value = std::max(side.value, vehicles->score_as_road(queue));
    if (!has_zones_) latest_.zones.at(0).value = std::max(latest_.zones.at(0).value, side.value);
  }
  for (std::size_t i = 0; i < streams.size(); ++i) {
    const Stream& stream = streams[i];
    Measure measure = sides[i];
    // What stands between two carriageways belongs to the more congested.
    if (measure.value < std::ranges::max(sides, {}, &Measure::value).value) {
      measure = std::ranges::min(measure, measure_in(stream.road), {}, &Measure::value);
    }
    traffic_->describe(stream, measure);
    latest_.carriageways.push_back(carriageway_of(stream, measure));
  }
}

// The frames at hand span both views, and teach nothing about either.
void VideoMeter::leave_view(const std::string& detail) {
  latest_ = {Status::kMoved, detail};
  forget_view();
  history_.clear();
  if (traffic_) traffic_->end_clip();
  restart();
}

void VideoMeter::forget_view() {
  memory_ = {};
  watched_ = 0;
  if (traffic_) traffic_->forget();
}

void VideoMeter::restart() {
  zone_means_.assign(regions_.size(), {});
  carriageway_means_.clear();
  if (traffic_) traffic_->restart();
}

void VideoMeter::Mean::add(const Measure& measure, double seconds) {
  sums_.value += seconds * measure.value;
  sums_.occupancy += seconds * measure.occupancy;
  sums_.motion = sums_.motion.value_or(0) + seconds * measure.motion.value_or(0);
  seconds_ += seconds;
}

void VideoMeter::Mean::apply_to(Measure& measure) const {
  if (seconds_ <= 0) return;
  measure.value = sums_.value / seconds_;
  measure.occupancy = sums_.occupancy / seconds_;
  measure.motion = sums_.motion.value_or(0) / seconds_;
}

void VideoMeter::count_latest(double time) {
  const double seconds = time - std::exchange(counted_until_, time);
  for (std::size_t i = 0; i < latest_.zones.size(); ++i)
    zone_means_.at(i).add(latest_.zones[i], seconds);
  for (const Carriageway& one : latest_.carriageways) {
    carriageway_means_[one.measure.carriageway].add(one.measure, seconds);
  }
}

Verdict VideoMeter::conclude(double time, Scene& scene) {
  if (fresh_) {
    measure(time, scene);
  } else if (fault_) {
    latest_ = {fault_->status, fault_->detail};
  }
  count_latest(time);
  Verdict verdict = latest_;
  for (std::size_t i = 0; i < verdict.zones.size(); ++i)
    zone_means_.at(i).apply_to(verdict.zones[i]);
  for (Carriageway& one : verdict.carriageways) {
    carriageway_means_[one.measure.carriageway].apply_to(one.measure);
  }
  restart();
  return verdict;
}

std::vector<Carriageway> VideoMeter::carriageways(const Measure& measure) const {
  std::vector<Carriageway> found;
  if (!traffic_) return found;
  for (const Stream& stream : traffic_->streams()) found.push_back(carriageway_of(stream, measure));
  return found;
}

std::vector<SeenVehicle> VideoMeter::vehicles(double time) const {
  return traffic_ ? traffic_->vehicles(time, memory_) : std::vector<SeenVehicle>();
}

std::vector<Box> VideoMeter::stopped() const {
  return traffic_ ? traffic_->stopped() : std::vector<Box>();
}

void VideoMeter::save(ArchiveWriter& archive) const {
  memory_.save(archive);
  archive.put_bytes(traffic_ ? traffic_->save() : "");
}

void VideoMeter::load(ArchiveReader& archive, bool with_traffic) {
  memory_.load(archive);
  watched_ = kLongestFirstStandstill;
  const std::string_view traffic = with_traffic ? archive.get_bytes() : "";
  if (traffic_ && !traffic.empty()) traffic_->load(traffic);
}

void VideoMeter::end_clip() {
  history_.clear();
  look_.reset();
  fault_.reset();
  measured_at_.reset();
  fresh_ = false;
  sampled_at_.reset();
  latest_ = too_early();
  if (traffic_) traffic_->end_clip();
  restart();
}

}  // namespace ldv::vision
