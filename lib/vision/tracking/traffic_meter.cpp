#include "vision/tracking/traffic_meter.h"

#include <algorithm>

#include "vision/image/resample.h"

namespace ldv::vision {
namespace {

constexpr ArchiveFormat kTrafficFormat = {"LDVTRACK", 1, "a camera's carriageways"};
constexpr double kSearchPeriod = 0.33;  // Seconds between two looks of the network, at least.

// A vehicle that has not moved is waiting if others have driven where it stands, or if it is packed
// closer than a parked row is. Otherwise it is parked, or is scenery.
bool is_traffic(const Track& track, const RoadMemory& road) {
  return track.has_moved() ||
         (track.chance > kSureVehicle &&
          (track.is_packed() || road.road(motion_cell_at(centre_of(track.box()))) > 0.25F));
}

}  // namespace

void TrafficMeter::mark(const std::vector<Zone>& zones, LumaView mask) {
  zones_ = Regions(zones, mask);
  whole_ = Regions({}, mask);
  zone_counters_.assign(zones_.size(), VehicleCounter());
  for (std::size_t i = 0; i < zones.size(); ++i) {
    if (!zones[i].distances.empty()) zone_counters_[i] = VehicleCounter(Ground(zones[i]));
  }
}

std::unique_ptr<VehicleMap> TrafficMeter::add(LumaView picture, double time, bool in_between) {
  thread_local LumaPlane fine;
  // Optical flow needs only some rows of a large frame, and reading them all is most of its cost.
  const int every = std::max(picture.height / kFineHeight, 1);
  picture.height /= every;
  picture.data += picture.stride * (every / 2);
  picture.stride *= every;
  resample(picture, kFineWidth, kFineHeight, fine);
  std::unique_ptr<VehicleMap> found;
  if (!in_between && (!searched_at_ || time - *searched_at_ >= kSearchPeriod)) {
    found = std::make_unique<VehicleMap>(model_->find_vehicles(fine.view()));
    searched_at_ = time;
  }
  tracker_.add(fine.view(), time, found.get());
  stops_.shift(tracker_.sway());
  if (found) stops_.update(fine.view(), time, tracker_, directions_);
  return found;
}

void TrafficMeter::count(const RoadMemory& road) {
  Passage passage = tracker_.take();
  const CellMap allowed = whole_.cells(0);
  std::erase_if(passage.tracks, [&](const Track& track) {
    const auto is_allowed = [&](const Track::Step& step) { return stands_in(allowed, step.box); };
    return !is_traffic(track, road) || std::ranges::none_of(track.steps, is_allowed);
  });
  if (passage.seconds < kLongestTrackedStep * passage.frames) directions_.learn(passage);
  for (std::size_t i = 0; i < zone_counters_.size(); ++i) {
    zone_counters_[i].add(passage, directions_, zones_.cells(i));
  }
  for (const Stream& stream : streams()) {
    stream_counters_[stream.name].add(passage, directions_, allowed, &stream);
  }
}

void TrafficMeter::describe(std::size_t zone, Measure& measure) const {
  const CellMap region = zones_.cells(zone);
  zone_counters_.at(zone).describe(measure);
  if (measure.flow)
    measure.stopped = stops_.longest([&](const Box& box) { return stands_in(region, box); });
}

void TrafficMeter::describe(const Stream& stream, Measure& measure) const {
  const CellMap allowed = whole_.cells(0);
  const auto counter = stream_counters_.find(stream.name);
  if (counter != stream_counters_.end()) counter->second.describe(measure);
  if (!measure.flow) return;
  measure.stopped = stops_.longest([&](const Box& box) {
    return stands_in(allowed, box) && stream.side.row(0)[motion_cell_at(centre_of(box))] != 0;
  });
}

void TrafficMeter::restart() {
  for (VehicleCounter& counter : zone_counters_) counter.restart();
  for (auto& [name, counter] : stream_counters_) counter.restart();
}

std::vector<SeenVehicle> TrafficMeter::vehicles(double time, const RoadMemory& road) const {
  const CellMap allowed = whole_.cells(0);
  std::vector<SeenVehicle> vehicles;
  for (const Track* track : tracker_.tracks()) {
    const Track::Step& last = track->steps.back();
    if (!is_traffic(*track, road) || !stands_in(allowed, last.box)) continue;
    vehicles.push_back(
        {shifted(last.box, last.velocity * static_cast<float>(time - last.time)), track->id});
  }
  return vehicles;
}

std::vector<Box> TrafficMeter::stopped() const {
  std::vector<Box> boxes = stops_.boxes();
  std::erase_if(boxes, [&](const Box& box) { return !stands_in(whole_.cells(0), box); });
  return boxes;
}

void TrafficMeter::end_clip() {
  tracker_.end_clip();
  searched_at_.reset();
  restart();
}

void TrafficMeter::forget() {
  directions_ = {};
  stops_ = {};
  stream_counters_.clear();
  for (VehicleCounter& counter : zone_counters_) counter.forget();
}

std::string TrafficMeter::save() const {
  ArchiveWriter archive(kTrafficFormat);
  directions_.save(archive);
  stops_.save(archive);
  return std::move(archive).finish();
}

void TrafficMeter::load(std::string_view bytes) {
  ArchiveReader archive(bytes, kTrafficFormat);
  directions_.load(archive);
  stops_.load(archive);
}

}  // namespace ldv::vision
