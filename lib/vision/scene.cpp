#include "vision/scene.h"

#include <algorithm>
#include <array>

#include "vision/archive.h"
#include "vision/coverage.h"
#include "vision/cues.h"
#include "vision/gallery.h"
#include "vision/kernels.h"
#include "vision/picture_faults.h"
#include "vision/regions.h"
#include "vision/repeats.h"
#include "vision/resample.h"
#include "vision/standing.h"
#include "vision/vehicles.h"

namespace ldv::vision {
namespace {

constexpr std::uint32_t kStateVersion = 1;
constexpr std::uint64_t kLearningPictures = 5;

// Vehicles always lie on a road that is drawn round them, so the picture being scored may say only
// roughly where the road is.
CellMap traffic_with(const RoadMap& road, const CellMap& bodies) {
  constexpr float kLeastShare = 0.1F;  // So that a jam on a carriageway that was quiet shows soon.
  const float share = std::max(1 / (road.evidence() + 1), kLeastShare);
  return add_scaled(add_scaled({}, 1 - share, road.traffic()), share, box_blur(bodies, 7));
}

}  // namespace

struct Scene::State {
  Observation observe(const Look& picture, double time);
  std::vector<Score> score(View& view, const Cues& cues, double time);
  Score score_region(std::size_t index, const Vehicles& vehicles, const CellMap& traffic) const;

  Regions regions;
  Gallery gallery;
  StandingVehicles standing;
  RepeatFinder repeats;
};

Observation Scene::State::observe(const Look& picture, double time) {
  View& view = gallery.place(picture);
  const Look aligned(undo_shift(picture.pixels(), view.shift));
  Observation observation;
  observation.zones.resize(regions.size());
  if (!view.looks.empty()) {
    observation.zones = score(view, measure_cues(aligned, view.shift, view.looks), time);
  }
  gallery.admit(aligned);

  if (regions.drawn() && !view.home) {
    return {Status::kMoved, "the camera has left the view that its zones or mask were drawn on",
            false, std::vector<Score>(regions.size())};
  }
  if (view.pictures == 1 && gallery.knows_other_views()) {
    observation.status = Status::kMoved;
    observation.detail = "the camera has turned or zoomed to a new view";
  } else if (view.pictures <= kLearningPictures) {
    observation.status = Status::kLearning;
    observation.detail = "learning the view: picture " + std::to_string(view.pictures) + " of " +
                         std::to_string(kLearningPictures);
  }
  return observation;
}

std::vector<Score> Scene::State::score(View& view, const Cues& cues, double time) {
  Vehicles vehicles = find_vehicles(cues);
  const CellMap traffic = traffic_with(view.road, vehicles.bodies);
  view.road.learn(vehicles.bodies);
  standing.recall(cues.change, time, vehicles);

  std::vector<Score> scores(regions.size());
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = score_region(i, vehicles, traffic);
  standing.remember(vehicles, time, std::ranges::max(scores, {}, &Score::value).value >= 0.35);
  return scores;
}

Score Scene::State::score_region(std::size_t index, const Vehicles& vehicles,
                                 const CellMap& traffic) const {
  const CellMap region = regions.cells(index);
  const CellMap road = road_within(traffic, region);
  constexpr float kLeastOfDrawn = 0.5F;
  constexpr float kLeastOfPicture = 0.14F;
  const float least_cells = sum(region) * (regions.drawn() ? kLeastOfDrawn : kLeastOfPicture);
  const float covered = regions.are_zones()
                            ? coverage(vehicles.presence, road, least_cells)
                            : busier_side_coverage(vehicles.presence, road, least_cells);
  return {congestion_of(covered),
          coverage(vehicles.bodies, regions.drawn() ? region : road, least_cells)};
}

Scene::Scene(const std::vector<Zone>& zones, LumaView mask)
    : state_(std::make_unique<State>(State{.regions = Regions(zones, mask)})) {}
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

Observation Scene::observe(LumaView picture, double time, Feed feed) {
  Pixels pixels{};
  if (!picture.empty()) resample(picture, kGridWidth, pixels);
  if (auto fault = find_fault(pixels)) {
    return {fault->status, std::move(fault->detail), false,
            std::vector<Score>(state_->regions.size())};
  }
  if (feed == Feed::kStills && state_->repeats.is_repeat(pixels, time)) return {.repeated = true};
  return state_->observe(Look(pixels), time);
}

LumaPlane Scene::road() const {
  LumaPlane plane(kCellColumns, kCellRows);
  const View* view = state_->gallery.current();
  const Regions& regions = state_->regions;
  if (view == nullptr || (regions.drawn() && !view->home)) return plane;
  CellMap road{};
  for (std::size_t i = 0; i < regions.size(); ++i) {
    road = maximum(road, regions.drawn() ? regions.cells(i)
                                         : road_within(view->road.traffic(), regions.cells(i)));
  }
  // The view's own frame is that of its first picture.
  for (int y = 0; y < kCellRows; ++y) {
    for (int x = 0; x < kCellColumns; ++x) {
      plane.row(y)[x] = static_cast<std::uint8_t>(
          255 * road[cell_at(std::clamp(x - view->shift.x / 2, 0, kCellColumns - 1),
                             std::clamp(y - view->shift.y / 2, 0, kCellRows - 1))]);
    }
  }
  return plane;
}

std::vector<std::uint8_t> Scene::save() const {
  ArchiveWriter archive(kStateVersion);
  archive.put(state_->regions.checksum());
  state_->gallery.save(archive);
  state_->standing.save(archive);
  return std::move(archive).finish();
}

void Scene::load(std::span<const std::uint8_t> bytes) {
  ArchiveReader archive(bytes, kStateVersion);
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
