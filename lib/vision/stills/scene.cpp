#include "vision/stills/scene.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "core/archive.h"
#include "vision/image/detections.h"
#include "vision/image/kernels.h"
#include "vision/image/resample.h"
#include "vision/stills/coverage.h"
#include "vision/stills/cues.h"
#include "vision/stills/gallery.h"
#include "vision/stills/picture_faults.h"
#include "vision/stills/regions.h"
#include "vision/stills/repeats.h"
#include "vision/stills/sides.h"
#include "vision/stills/standing.h"
#include "vision/stills/vehicles.h"

namespace ldv::vision {
namespace {

constexpr ArchiveFormat kSceneFormat = {"LDVSCENE", 1, "a camera's saved state", true};

// Light or rain that makes more of the verges look busy is not trusted to have brought vehicles.
constexpr float kMostDisturbance = 0.25F;

// An operator turns a camera to look at a jam, so a new view is scored as soon as it can be. With
// a model, a view's third still finds nearly as many jams as its fifth, for twice the false alarms.
constexpr std::uint64_t kPicturesAfterTurn = 2;

float disturbance_of(const CellMap& presence, const CellMap& traffic) {
  const CellMap beside_road = ramps(box_blur(road_within(traffic, filled(1)), 2), 0.1F, 0);
  return coverage(presence, beside_road, 0.2F * kCellCount);
}

// Buses that hid a view covered over a third of it, at 100 cells or more to a vehicle. Many small
// ones leave enough scenery between them, and may themselves be scenery.
bool has_close_traffic(const VehicleMap& vehicles) {
  const float covered = sum(vehicles.chance);
  return covered > 0.3F * kCellCount && covered > 50 * sum(vehicles.count);
}

LumaPlane to_plane(const CellMap& cells) {
  LumaPlane plane(kCellColumns, kCellRows);
  std::ranges::transform(cells, plane.row(0),
                         [](float cell) { return static_cast<std::uint8_t>(255 * cell); });
  return plane;
}

// Whether a vehicle has novel edges, or has stood since it had. A large one's middle may be smooth.
bool is_novel(const Box& box, const CellMap& bodies) {
  for (const float right : {-0.3F, 0.0F, 0.3F}) {
    for (const float down : {-0.3F, 0.0F, 0.3F}) {
      if (bodies[Box{box.x + right * box.width, box.y + down * box.height}.cell()] > 0.3F)
        return true;
    }
  }
  return false;
}

std::vector<SeenVehicle> novel_vehicles(const VehicleMap& found, const CellMap& bodies) {
  std::vector<SeenVehicle> vehicles;
  for (const Detection& one : detect(found)) {
    if (one.chance > kSureVehicle && is_novel(one.box, bodies)) vehicles.push_back({one.box});
  }
  return vehicles;
}

// Often while the road map is young, and then seldom.
bool is_time_for_median(std::uint64_t pictures) {
  return pictures > kLearningPictures &&
         pictures % (std::bit_floor(std::min<std::uint64_t>(pictures, 64)) / 2) == 0;
}

}  // namespace

struct Scene::State {
  Observation observe(const Look& picture, std::optional<VehicleMap> found, bool crowded,
                      double time, InputKind kind);
  Observation learn(CameraPreset& preset, Look aligned, const std::optional<VehicleMap>& found,
                    double time, InputKind kind);
  void follow_median(const CameraPreset& preset);

  std::shared_ptr<const Model> model;
  Regions regions;
  Regions whole;  // The mask alone.
  Gallery gallery;
  StandingVehicles standing;
  RepeatFinder repeats;
  std::optional<Median> median;
  bool sought_median = false;
};

Observation Scene::State::observe(const Look& picture, std::optional<VehicleMap> found,
                                  bool crowded, double time, InputKind kind) {
  CameraPreset& preset = gallery.place(picture, crowded || (found && has_close_traffic(*found)));
  if (gallery.has_turned()) {
    standing = {};
    median.reset();
    sought_median = false;
  }
  if (found) {
    for (CellMap* map : {&found->chance, &found->count, &found->crowding}) {
      *map = undo_pose(*map, preset.pose);
    }
  }
  Observation observation =
      learn(preset, Look(undo_pose(picture.pixels(), preset.pose)), found, time, kind);

  if (regions.drawn() && !preset.home) {
    return {Status::kMoved, "the camera has left the view that its zones or mask were drawn on",
            false, std::vector<Score>(regions.size())};
  }
  const std::uint64_t needed = model && !preset.home ? kPicturesAfterTurn : kLearningPictures;
  if (preset.pictures == 1 && gallery.has_turned()) {
    observation.status = Status::kMoved;
    observation.detail = "the camera has turned or zoomed to a new view";
  } else if (preset.pictures <= needed) {
    observation.status = Status::kLearning;
    observation.detail = "learning the view: picture " + std::to_string(preset.pictures) + " of " +
                         std::to_string(needed);
  }
  return observation;
}

void Scene::State::follow_median(const CameraPreset& preset) {
  if (preset.pictures <= kLearningPictures) return;
  if (std::exchange(sought_median, true) && !is_time_for_median(preset.pictures)) return;
  median = find_median(multiply(preset.road.traffic(), whole.cells(0)), median);
}

// Scores a picture, and takes it into its preset.
Observation Scene::State::learn(CameraPreset& preset, Look aligned,
                                const std::optional<VehicleMap>& found, double time,
                                InputKind kind) {
  const Cues cues = measure_cues(aligned, preset.pose, preset.looks);
  Sighting sighting{.vehicles = found ? find_vehicles(cues, *found) : find_vehicles(cues),
                    .past_traffic = preset.road.traffic(),
                    .youth = preset.road.youth()};
  sighting.traffic = preset.road.traffic_with(sighting.vehicles);
  sighting.disturbance = disturbance_of(sighting.vehicles.presence, sighting.traffic);
  if (!cues.same_jam && !gallery.is_hidden()) preset.road.learn(sighting.vehicles);
  const bool trusted = sighting.disturbance < kMostDisturbance;
  standing.update(cues, time, trusted, sighting.vehicles);

  Observation seen;
  const bool is_still = kind == InputKind::kStills;
  if (found && is_still) {
    const CellMap bodies =
        apply_pose(multiply(sighting.vehicles.bodies, whole.cells(0)), preset.pose);
    seen.vehicles = novel_vehicles(*found, bodies);
  }
  const auto corrected = [&](const CellMap& region, Score by_edges) {
    if (!found) return by_edges;
    Score score = score_by_model(*model, *found, cues, sighting, region, by_edges);
    const CellMap shown = apply_pose(region, preset.pose);
    const auto count = std::ranges::count_if(
        seen.vehicles, [&](const SeenVehicle& one) { return stands_in(shown, one.box); });
    // A standstill that was there from the start has nothing novel to count.
    if (count > 0 || score.value < kSlowingValue) score.vehicles = static_cast<double>(count);
    return score;
  };

  // What is remembered goes by the edges, so that it is the same under any weights of the score.
  const RegionKind unzoned = regions.drawn() ? RegionKind::kMask : RegionKind::kView;
  bool congested = false;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    const CellMap region = regions.cells(i);
    const Score score =
        score_by_edges(region, regions.are_zones() ? RegionKind::kZone : unzoned, sighting);
    congested |= score.value >= kSlowingValue;
    seen.zones.push_back(corrected(region, score));
  }
  if (is_still) follow_median(preset);
  for (std::size_t side = 0; is_still && median && side < 2; ++side) {
    const CellMap region = multiply(median->cells(side), whole.cells(0));
    const CellMap road = ramps(road_within(sighting.past_traffic, region), 0.1F, 0.2F);
    seen.sides.push_back({median->name(side),
                          corrected(region, score_by_edges(region, RegionKind::kSide, sighting)),
                          to_plane(apply_pose(road, preset.pose))});
  }
  standing.set_congested(congested);
  const bool early = preset.pictures <= kLearningPictures;
  if (early || congested) {
    aligned.set_traffic(trusted && !early ? Look::Traffic::kJammed : Look::Traffic::kUnsure);
  }
  if (!cues.same_jam) gallery.admit(aligned);
  return seen;
}

Scene::Scene(std::shared_ptr<const Model> model, const std::vector<Zone>& zones, LumaView mask)
    : state_(std::make_unique<State>(State{.model = std::move(model),
                                           .regions = Regions(zones, mask),
                                           .whole = Regions({}, mask)})) {}
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

Observation Scene::observe(LumaView picture, double time, InputKind kind, bool crowded) {
  Pixels pixels{};
  if (!picture.empty()) resample(picture, kGridWidth, pixels);
  if (auto fault = find_fault(pixels, picture.width, picture.height)) {
    return {fault->status, std::move(fault->detail), false,
            std::vector<Score>(state_->regions.size())};
  }
  if (kind == InputKind::kStills && state_->repeats.is_repeat(pixels, time))
    return {.repeated = true};
  std::optional<VehicleMap> found;
  if (state_->model) found = state_->model->find_vehicles(picture);
  return state_->observe(Look(pixels), found, crowded, time, kind);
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
