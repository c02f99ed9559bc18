#include "vision/sensor/sensor.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "vision/sensor/frozen_detail.h"

namespace ldv::vision {
namespace {

constexpr ArchiveFormat kSensorFormat = {"LDVSCENE", 1, "a camera's saved state", true};
enum class SavedVideo : std::uint8_t { kNone, kRoadAlone, kWithTraffic };
constexpr Time kLongestStall = kLongestVideoStep + kSecond;

// Finer digits are noise, and would only make every reading longer.
double rounded(double share) { return std::round(std::clamp(share, 0.0, 1.0) * 1e4) / 1e4; }

Verdict verdict_of(const Observation& seen) {
  const auto measure_of = [](const Score& score, std::string_view side) {
    return Measure{.value = score.value,
                   .occupancy = score.occupancy,
                   .carriageway = side,
                   .vehicles = score.vehicles};
  };
  Verdict verdict{seen.status, seen.detail};
  for (const Score& score : seen.zones) verdict.zones.push_back(measure_of(score, {}));
  for (const Side& side : seen.sides)
    verdict.carriageways.push_back({measure_of(side.score, side.name), side.road});
  return verdict;
}

// How many cells of a carriageway's road lie in a zone.
int cells_in(const Zone& zone, const LumaPlane& road) {
  const LumaPlane inside = rasterise(zone, road.width(), road.height());
  return std::inner_product(road.row(0), road.row(road.height()), inside.row(0), 0, std::plus(),
                            std::logical_and());
}

}  // namespace

std::string_view level_of(double value, const SensorRules& rules) {
  if (value >= rules.high_threshold) return "high";
  return value >= rules.medium_threshold ? "medium" : "low";
}

double on_camera_scale(double score, const camera::Camera& camera) {
  const double clear = camera.clear_at.value_or(0);
  const double jam = camera.jam_at.value_or(1);
  return rounded(jam > clear ? (score - clear) / (jam - clear) : score);
}

Marking Marking::read(const std::string& zones, const std::string& mask,
                      const std::string& distances) {
  return {parse_zones(zones, distances), mask.empty() ? LumaPlane() : load_mask(mask),
          vision::is_automatic(zones)};
}

Sensor::Sensor(std::shared_ptr<const camera::Camera> camera, std::shared_ptr<const Model> model)
    : camera_(std::move(camera)), model_(std::move(model)), scene_(model_) {
  set_marking(std::make_shared<const Marking>());
}

void Sensor::set_marking(std::shared_ptr<const Marking> marking) {
  Scene scene(model_, marking->zones, marking->mask.view());
  if (marking_) scene.load(scene_.save());
  scene_ = std::move(scene);
  marking_ = std::move(marking);
  if (video_) video_->mark(marking_->zones, marking_->mask.view());
  show({Status::kLearning, "nothing has been measured yet"}, 0);
}

void Sensor::add_still(LumaView picture, Time time, Findings& found) {
  end_clip(found);
  const Observation seen = scene_.observe(picture, to_seconds(time), InputKind::kStills);
  if (seen.repeated) {
    add_repeat(time, found);
    return;
  }
  changed_at_ = time;
  still_vehicles_ = seen.vehicles;
  Verdict verdict = verdict_of(seen);
  // A key frame between two samples of video speaks for the same sources.
  if (video_ && marking_->is_automatic && verdict.status == Status::kOk) {
    const Measure& whole = verdict.zones.at(0);
    auto known = video_->carriageways({.value = whole.value, .occupancy = whole.occupancy});
    if (!known.empty()) verdict.carriageways = std::move(known);
  }
  report(verdict, time, found);
}

void Sensor::add_repeat(Time time, Findings& found) {
  if (!changed_at_ || *changed_at_ > time) changed_at_ = time;
  if (const auto verdict = frozen(time)) report(*verdict, time, found);
}

void Sensor::add_fault(const Fault& fault, Time time, Findings& found) {
  end_clip(found);
  still_vehicles_.clear();
  report({fault.status, fault.detail}, time, found);
}

bool Sensor::begin_frame(Time time, Findings& found) {
  if (clip_ && (time < clip_->frame_time - kSecond || time > clip_->frame_time + kLongestStall)) {
    end_clip(found);
  }
  if (!clip_) {
    clip_ = Clip{.frame_time = time, .due = time + from_seconds(rules_.interval)};
    if (!changed_at_ || *changed_at_ > time) changed_at_ = time;
    return false;  // Recorders and decoders often begin with a damaged frame.
  }
  clip_->frame_time = std::max(clip_->frame_time, time);
  clip_->unreported = true;
  return video().wants(to_seconds(clip_->frame_time));
}

void Sensor::add_frame(LumaView picture) {
  if (!clip_) return;
  const Time time = clip_->frame_time;
  const bool measured = video().add(picture, to_seconds(time), scene_);
  if (!video_->repeats()) changed_at_ = time;
  if (measured && !clip_->reported) show(video_->latest(), time);
}

void Sensor::add_damaged_frame(const Fault& fault) { video().add_fault(fault); }

void Sensor::end_frame(Findings& found) {
  if (!clip_ || clip_->frame_time < clip_->due) return;
  const Time interval = std::max<Time>(from_seconds(rules_.interval), 1);
  clip_->due += round_up(clip_->frame_time - clip_->due + 1, interval);
  report_video(found);
}

void Sensor::end_clip(Findings& found) {
  if (clip_ && clip_->unreported) report_video(found);
  close_clip();
}

void Sensor::drop_clip() {
  if (video_) show({Status::kLearning, "this part of the video has not been measured yet"}, 0);
  close_clip();
}

void Sensor::change_video(bool same_camera, Findings& found) {
  if (clip_ && clip_->unreported) report_video(found);
  if (!clip_ && !video_) return;
  drop_clip();
  if (!same_camera) forget();
}

void Sensor::close_clip() {
  clip_.reset();
  if (video_) video_->end_clip();
}

VideoMeter& Sensor::video() {
  if (!video_)
    video_ = std::make_unique<VideoMeter>(model_, marking_->zones, marking_->mask.view());
  return *video_;
}

void Sensor::report_video(Findings& found) {
  if (!clip_) return;
  const Time time = clip_->frame_time;
  clip_->unreported = false;
  clip_->reported = true;
  const Verdict verdict = video().conclude(to_seconds(time), scene_);
  report(verdict.status == Status::kOk ? frozen(time).value_or(verdict) : verdict, time, found);
}

std::optional<Verdict> Sensor::frozen(Time time) const {
  const Time unchanged = time - changed_at_.value_or(time);
  if (unchanged < from_seconds(rules_.frozen_after)) return std::nullopt;
  return Verdict{Status::kFrozen, frozen_detail(unchanged)};
}

Measure Sensor::rescaled(Measure measure) const {
  if (camera_->clear_at || camera_->jam_at) measure.unscaled = rounded(measure.value);
  measure.value = on_camera_scale(measure.value, *camera_);
  measure.occupancy = rounded(measure.occupancy);
  if (measure.motion) measure.motion = rounded(*measure.motion);
  for (std::optional<double>* count : {&measure.vehicles, &measure.speed, &measure.stopped}) {
    if (*count) *count = std::round(**count * 10) / 10;
  }
  if (measure.flow) measure.flow = std::round(*measure.flow);
  return measure;
}

// Names the most congested carriageway of a zone, or of the whole view, whose flow is then that
// carriageway's.
Measure Sensor::with_carriageway(Measure measure, const Zone* zone) const {
  const auto share = [&](const Carriageway& one) {
    return zone != nullptr ? cells_in(*zone, one.road) : 1;
  };
  int most = 0;
  for (const Carriageway& one : carriageways_) most = std::max(most, share(one));
  const Measure* worst = nullptr;
  for (const Carriageway& one : carriageways_) {
    if (2 * share(one) > most && (worst == nullptr || one.measure.value > worst->value))
      worst = &one.measure;
  }
  if (worst == nullptr) return measure;
  measure.carriageway = worst->carriageway;
  if (zone == nullptr) measure.flow = worst->flow;
  return measure;
}

void Sensor::show(const Verdict& verdict, Time time) {
  const bool is_ok = verdict.status == Status::kOk;
  // Through a fault they stay as they were, so that the same sources tell of it.
  if (is_ok) {
    carriageways_ = verdict.carriageways;
    for (Carriageway& one : carriageways_) one.measure = rescaled(one.measure);
  }
  const bool by_carriageway = marking_->is_automatic && !carriageways_.empty();
  const std::vector<Zone>& zones = marking_->zones;
  latest_.assign(by_carriageway ? carriageways_.size() : std::max<std::size_t>(zones.size(), 1),
                 {.camera = camera_, .seq = seq_, .time = time, .status = verdict.status});
  for (std::size_t i = 0; i < latest_.size(); ++i) {
    Finding& finding = latest_[i];
    const Zone* zone = zones.empty() ? nullptr : &zones[i];
    if (zone != nullptr) finding.zone = zone->name;
    if (by_carriageway) finding.zone = carriageways_[i].measure.carriageway;
    if (is_ok) {
      const Measure measure = by_carriageway
                                  ? carriageways_[i].measure
                                  : with_carriageway(rescaled(verdict.zones.at(i)), zone);
      finding.measure = measure;
      finding.level = level_of(measure.value, rules_);
    } else {
      finding.detail = verdict.detail;
    }
  }
  ++revision_;
}

void Sensor::report(const Verdict& verdict, Time time, Findings& found) {
  ++seq_;
  show(verdict, time);
  found.insert(found.end(), latest_.begin(), latest_.end());
}

LumaPlane Sensor::road() const {
  if (!marking_->mask.empty()) {
    LumaPlane road = rasterise(marking_->mask.view(), 2 * kMotionColumns, 2 * kMotionRows);
    std::ranges::for_each(std::span(road.row(0), 4 * kMotionCells), [](auto& on) { on *= 255; });
    return road;
  }
  return clip_ && video_ ? video_->memory().picture() : scene_.road();
}

std::vector<SeenVehicle> Sensor::vehicles() const {
  return clip_ && video_ ? video_->vehicles(to_seconds(clip_->frame_time)) : still_vehicles_;
}

std::vector<Box> Sensor::stopped() const { return video_ ? video_->stopped() : std::vector<Box>(); }

void Sensor::forget() {
  carriageways_.clear();
  scene_ = Scene(model_, marking_->zones, marking_->mask.view());
  clip_.reset();
  video_.reset();
}

std::string Sensor::save() const {
  ArchiveWriter archive(kSensorFormat);
  archive.put_bytes(scene_.save());
  archive.put(video_ ? SavedVideo::kWithTraffic : SavedVideo::kNone);
  if (video_) video_->save(archive);
  return std::move(archive).finish();
}

void Sensor::load(std::string_view state) {
  ArchiveReader archive(state, kSensorFormat);
  scene_.load(archive.get_bytes());
  const SavedVideo saved = archive.get(SavedVideo::kNone, SavedVideo::kWithTraffic);
  if (saved != SavedVideo::kNone) video().load(archive, saved == SavedVideo::kWithTraffic);
}

}  // namespace ldv::vision
