#include "vision/stills/scene.h"

#include <algorithm>
#include <array>

#include "core/archive.h"
#include "vision/image/kernels.h"
#include "vision/image/resample.h"
#include "vision/stills/clutter.h"
#include "vision/stills/coverage.h"
#include "vision/stills/cues.h"
#include "vision/stills/gallery.h"
#include "vision/stills/picture_faults.h"
#include "vision/stills/regions.h"
#include "vision/stills/repeats.h"
#include "vision/stills/standing.h"
#include "vision/stills/vehicles.h"

namespace ldv::vision {
namespace {

constexpr ArchiveFormat kSceneFormat = {"LDVSCENE", 1, "a camera's saved state", true};
constexpr std::uint64_t kLearningPictures = 4;

// What one picture shows of its preset's traffic.
struct Sighting {
  Vehicles vehicles;
  CellMap traffic;        // How often each cell holds a vehicle.
  float youth = 0;        // Of the road map.
  float disturbance = 0;  // The share of what is not road that new light or rain made look busy.
};

float disturbance_of(const CellMap& presence, const CellMap& traffic) {
  const CellMap beside_road = ramps(box_blur(road_within(traffic, filled(1)), 2), 0.1F, 0);
  return coverage(presence, beside_road, 0.2F * kCellCount);
}

Score score_region(const Regions& regions, std::size_t index, const Sighting& sighting) {
  const CellMap region = regions.cells(index);
  const CellMap road = road_within(sighting.traffic, region);
  // A few vehicles have shown only part of the road, and would seem to fill it.
  constexpr float kLeastOfRegion = 0.4F;
  constexpr float kLeastOfPicture = 0.12F;
  constexpr float kUnseen = 3;
  const float least = std::min(kLeastOfRegion * sum(region), kLeastOfPicture * kCellCount);
  const float likely = std::min(least * (1 + kUnseen * sighting.youth), sum(region));

  const CellMap& presence = sighting.vehicles.presence;
  const float covered = regions.are_zones() ? coverage(presence, road, likely)
                                            : busier_side_coverage(presence, road, likely);
  // The road is smoother than its surroundings, so it has less of the same disturbance.
  constexpr float kDisturbanceOnRoad = 0.7F;
  return {congestion_of(ramp(covered, kDisturbanceOnRoad * sighting.disturbance, 1)),
          coverage(sighting.vehicles.bodies, regions.drawn() ? region : road, least)};
}

LumaPlane to_plane(const CellMap& cells) {
  LumaPlane plane(kCellColumns, kCellRows);
  std::ranges::transform(cells, plane.row(0),
                         [](float cell) { return static_cast<std::uint8_t>(255 * cell); });
  return plane;
}

// Nothing has moved since the preset was first seen, so the road is either empty or at a
// standstill.
void suspect_standstill(const Regions& regions, const Look& picture, std::vector<Score>& scores) {
  constexpr Score kStandstill{.value = 0.8, .occupancy = 0.4};
  const CellMap clutter = find_clutter(picture.pixels());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double chance = chance_of_queue(clutter, to_plane(regions.cells(i)).view());
    scores[i] = {std::max(scores[i].value, chance * kStandstill.value),
                 std::max(scores[i].occupancy, chance * kStandstill.occupancy)};
  }
}

}  // namespace

struct Scene::State {
  Observation observe(const Look& picture, double time);
  std::vector<Score> learn(CameraPreset& preset, Look aligned, double time);

  Regions regions;
  Gallery gallery;
  StandingVehicles standing;
  RepeatFinder repeats;
};

Observation Scene::State::observe(const Look& picture, double time) {
  CameraPreset& preset = gallery.place(picture);
  if (gallery.has_turned()) standing = {};
  Observation observation{.zones =
                              learn(preset, Look(undo_pose(picture.pixels(), preset.pose)), time)};

  if (regions.drawn() && !preset.home) {
    return {Status::kMoved, "the camera has left the view that its zones or mask were drawn on",
            false, std::vector<Score>(regions.size())};
  }
  if (preset.pictures == 1 && gallery.has_turned()) {
    observation.status = Status::kMoved;
    observation.detail = "the camera has turned or zoomed to a new view";
  } else if (preset.pictures <= kLearningPictures) {
    observation.status = Status::kLearning;
    observation.detail = "learning the view: picture " + std::to_string(preset.pictures) + " of " +
                         std::to_string(kLearningPictures);
  }
  return observation;
}

// Scores a picture, and takes it into its preset.
std::vector<Score> Scene::State::learn(CameraPreset& preset, Look aligned, double time) {
  std::vector<Score> scores(regions.size());
  const bool early = preset.pictures <= kLearningPictures;
  if (early) aligned.set_traffic(Look::Traffic::kUnsure);
  if (preset.looks.empty()) {
    suspect_standstill(regions, aligned, scores);
    gallery.admit(aligned);
    return scores;
  }
  const Cues cues = measure_cues(aligned, preset.pose, preset.looks);
  Sighting sighting{.vehicles = find_vehicles(cues), .youth = preset.road.youth()};
  sighting.traffic = preset.road.traffic_with(sighting.vehicles);
  sighting.disturbance = disturbance_of(sighting.vehicles.presence, sighting.traffic);
  if (!cues.same_jam) preset.road.learn(sighting.vehicles);
  constexpr float kMostDisturbance = 0.25F;
  const bool trusted = sighting.disturbance < kMostDisturbance;
  standing.update(cues, time, trusted, sighting.vehicles);

  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = score_region(regions, i, sighting);
  const bool congested = std::ranges::max(scores, {}, &Score::value).value >= kSlowingValue;
  standing.set_congested(congested);
  if (congested && !early) {
    aligned.set_traffic(trusted ? Look::Traffic::kJammed : Look::Traffic::kUnsure);
  }
  if (!cues.same_jam) gallery.admit(aligned);
  if (preset.road.youth() > 0.5F) suspect_standstill(regions, aligned, scores);
  return scores;
}

Scene::Scene(const std::vector<Zone>& zones, LumaView mask)
    : state_(std::make_unique<State>(State{.regions = Regions(zones, mask)})) {}
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

Observation Scene::observe(LumaView picture, double time, InputKind kind) {
  Pixels pixels{};
  if (!picture.empty()) resample(picture, kGridWidth, pixels);
  if (auto fault = find_fault(pixels)) {
    return {fault->status, std::move(fault->detail), false,
            std::vector<Score>(state_->regions.size())};
  }
  if (kind == InputKind::kStills && state_->repeats.is_repeat(pixels, time))
    return {.repeated = true};
  return state_->observe(Look(pixels), time);
}

LumaPlane Scene::road() const {
  const CameraPreset* preset = state_->gallery.current();
  const Regions& regions = state_->regions;
  if (preset == nullptr || (regions.drawn() && !preset->home)) return to_plane({});
  CellMap road{};
  for (std::size_t i = 0; i < regions.size(); ++i) {
    road = maximum(road, regions.drawn() ? regions.cells(i)
                                         : road_within(preset->road.traffic(), regions.cells(i)));
  }
  return to_plane(apply_pose(road, preset->pose));
}

std::string Scene::save() const {
  ArchiveWriter archive(kSceneFormat);
  archive.put(state_->regions.checksum());
  state_->gallery.save(archive);
  state_->standing.save(archive);
  return std::move(archive).finish();
}

void Scene::load(std::string_view bytes) {
  ArchiveReader archive(bytes, kSceneFormat);
  const bool redrawn = archive.get<std::uint32_t>() != state_->regions.checksum();
  Gallery gallery;
  gallery.load(archive);
  StandingVehicles standing;
  standing.load(archive);
  // Zones that have changed were drawn on what the camera shows now.
  if (redrawn) gallery.forget_home();
  state_->gallery = std::move(gallery);
  state_->standing = standing;
}

}  // namespace ldv::vision
