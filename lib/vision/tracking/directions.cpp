#include "vision/tracking/directions.h"

#include <algorithm>
#include <numbers>
#include <span>
#include <utility>

namespace ldv::vision {
namespace {

constexpr float kMostSeconds = 200;     // In a cell, so that a reversed lane is soon known as that.
constexpr float kFadeSeconds = 21'600;  // For what is known of a cell to fade to a third.
constexpr float kSameWay = 0.5F;        // The cosine of 60 degrees.
constexpr float kOtherWay = -0.3F;
// A stream takes about one car for two seconds, and a thirtieth of the traffic of the busiest.
constexpr float kLeastTraffic = 4;
constexpr float kLeastOfBusiest = 0.03F;
constexpr float kWaitingSeconds = 20;
constexpr std::size_t kLeastQueue = kMotionCells / 16;  // A parked row takes less.

using Cells = std::span<const Vector, kMotionCells>;

struct Mode {
  Vector heading;
  float traffic = 0;
};

// The commonest direction among the cells that no earlier mode has, by mean shift.
Mode next_mode(Cells cells, std::span<const Mode> earlier) {
  std::vector<Vector> rest;
  for (const Vector cell : cells) {
    const auto has = [&](const Mode& mode) { return alignment(cell, mode.heading) > kSameWay; };
    if (cell != Vector() && std::ranges::none_of(earlier, has)) rest.push_back(cell);
  }
  const auto around = [&](Vector heading) {
    Vector total;
    for (const Vector cell : rest) total += alignment(cell, heading) > 0.75F ? cell : Vector();
    return Mode{total / (std::abs(total) + 1e-9F), std::abs(total)};
  };
  Mode best;
  for (int eighth = 0; eighth < 8; ++eighth) {
    const Mode mode =
        around(std::polar(1.0F, static_cast<float>(eighth) * std::numbers::pi_v<float> / 4));
    if (mode.traffic > best.traffic) best = mode;
  }
  return around(around(best.heading).heading);
}

std::vector<Mode> modes_of(Cells cells) {
  std::vector<Mode> modes;
  while (modes.size() < 4) {
    const Mode mode = next_mode(cells, modes);
    const float least = modes.empty() ? 0 : kLeastOfBusiest * modes[0].traffic;
    if (mode.traffic < std::max(kLeastTraffic, least)) break;
    modes.push_back(mode);
  }
  return modes;
}

// A road that runs away from the camera goes up and down, even if it does so at a slant. `nearer`
// is the way in which vehicles grow, so this holds for a camera on its side too.
std::string_view name_of(Vector way, Vector nearer) {
  constexpr float kFavour = 3;  // Down to a slant of about 15 degrees.
  const float right =
      way.real() / kFineWidth * (std::abs(nearer.real()) > std::abs(nearer.imag()) ? kFavour : 1);
  const float down =
      way.imag() / kFineHeight * (std::abs(nearer.imag()) > std::abs(nearer.real()) ? kFavour : 1);
  if (std::abs(right) > std::abs(down)) return right > 0 ? "right" : "left";
  return down > 0 ? "down" : "up";
}

// Perspective bends the two ways of one road apart, so they are named together. A name is kept
// until it is plainly wrong, since it is also that of a source.
std::string_view name_of(const Mode& mode, std::span<const Mode> all,
                         std::span<const Stream> before, Vector nearer) {
  Vector way = mode.heading;
  for (const Mode& other : all) {
    if (alignment(mode.heading, other.heading) > kOtherWay) continue;
    way -= other.heading;
    break;
  }
  for (const Stream& stream : before) {
    for (const float turn : {-0.15F, 0.15F}) {
      if (name_of(way * std::polar(1.0F, turn), nearer) == stream.name &&
          alignment(stream.heading, mode.heading) > 0.9F) {
        return stream.name;
      }
    }
  }
  return name_of(way, nearer);
}

// Gives each stream the cells that go its way, but for those that only strays have crossed.
void mark_roads(Cells cells, std::vector<Stream>& streams) {
  for (Stream& stream : streams) {
    std::array<float, kMotionCells> traffic{};
    for (std::size_t i = 0; i < kMotionCells; ++i) {
      const auto fit = [&](const Stream& one) { return alignment(cells[i], one.heading); };
      if (&*std::ranges::max_element(streams, {}, fit) == &stream && fit(stream) > 0.3F) {
        traffic.at(i) = std::abs(cells[i]);
      }
    }
    const float least = 0.03F * std::ranges::max(traffic);
    std::ranges::transform(traffic, stream.road.row(0), [&](float own) { return own > least; });
  }
}

void mark_sides(std::vector<Stream>& streams) {
  std::vector<std::pair<std::size_t, Stream*>> queue;  // Grows outwards from all the roads at once.
  std::array<bool, kMotionCells> reached{};
  const auto reach = [&](std::size_t cell, Stream* stream) {
    if (std::exchange(reached.at(cell), true)) return;
    stream->side.row(0)[cell] = 1;
    queue.emplace_back(cell, stream);
  };
  for (Stream& stream : streams) {
    for (std::size_t i = 0; i < kMotionCells; ++i) {
      if (stream.road.row(0)[i] != 0) reach(i, &stream);
    }
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const auto [cell, stream] = queue[next];
    if (cell % kMotionColumns > 0) reach(cell - 1, stream);
    if (cell % kMotionColumns + 1 < kMotionColumns) reach(cell + 1, stream);
    if (cell >= kMotionColumns) reach(cell - kMotionColumns, stream);
    if (cell + kMotionColumns < kMotionCells) reach(cell + kMotionColumns, stream);
  }
}

}  // namespace

void DirectionMap::learn(const Passage& passage) {
  const float kept = std::exp(-static_cast<float>(passage.seconds) / kFadeSeconds);
  std::array<bool, kMotionCells> occupied{};
  perspective_.fade(kept);
  for (float& seconds : waiting_)
    seconds *= std::exp(-static_cast<float>(passage.seconds) / kWaitingSeconds);
  for (const Track& track : passage.tracks) {
    for (std::size_t i = 1; i < track.steps.size(); ++i) {
      const Box& box = track.steps[i].box;
      const Vector velocity = track.steps[i].velocity;
      // A crawl counts as much as a rush, since it has to name the carriageway that is jammed.
      const float speed = alignment(velocity, track.heading) * std::abs(velocity) / box.size();
      const auto elapsed = static_cast<float>(track.steps[i].time - track.steps[i - 1].time);
      const float seconds = ramp(speed, 0.02F, 0.1F) * elapsed;
      if (track.has_moved() && track.steps[i].detected) perspective_.add(box);
      for_motion_cells(centre_of(box), 0.35F * Vector(box.width, box.height),
                       [&](std::size_t cell) {
                         occupied.at(cell) = true;
                         if (!track.has_moved() && track.is_packed()) waiting_.at(cell) += elapsed;
                         if (seconds > 0)
                           cells_.at(cell) += seconds * velocity / std::abs(velocity);
                       });
    }
  }
  for (std::size_t i = 0; i < kMotionCells; ++i) {
    cells_.at(i) *=
        std::min(occupied.at(i) ? 1 : kept, kMostSeconds / (std::abs(cells_.at(i)) + 1));
  }
  find_streams();
}

// A queue that has stood from the start shows no direction. If it lies clear of the traffic
// that moves, and none goes against that, it is taken for the other way of that road.
bool DirectionMap::add_standstill(Vector heading, std::span<Vector, kMotionCells> cells) const {
  std::vector<std::size_t> queue;
  for (std::size_t i = 0; i < kMotionCells; ++i) {
    const std::size_t row = i / kMotionColumns;
    const Vector place = kCellSide * Vector(static_cast<float>(i % kMotionColumns) + 0.5F,
                                            static_cast<float>(row) + 0.5F);
    bool is_clear = waiting_.at(i) > 1;
    for_motion_cells(place, {kCellSide, kCellSide},
                     [&](std::size_t cell) { is_clear &= alignment(cells[cell], heading) <= 0; });
    if (is_clear) queue.push_back(i);
  }
  if (queue.size() < kLeastQueue) return false;
  for (const std::size_t cell : queue) cells[cell] = -heading * waiting_.at(cell);
  return true;
}

void DirectionMap::find_streams() {
  std::array<Vector, kMotionCells> cells = cells_;
  std::vector<Mode> modes = modes_of(cells);
  const auto opposes = [&](const Mode& mode) {
    return alignment(mode.heading, modes[0].heading) < kOtherWay;
  };
  if (!modes.empty() && std::ranges::none_of(modes, opposes) &&
      add_standstill(modes[0].heading, cells)) {
    modes.insert(modes.begin() + 1, {-modes[0].heading});
  }
  std::vector<Stream> streams;
  for (const Mode& mode : modes) {
    const auto is_taken = [&](std::string_view name) {
      return std::ranges::count(streams, name, &Stream::name) > 0;
    };
    std::string_view name = name_of(mode, modes, streams_, perspective_.nearer());
    if (is_taken(name)) name = name_of(mode.heading, {});
    if (is_taken(name)) continue;
    const LumaPlane none(kMotionColumns, kMotionRows);
    streams.push_back({name, mode.heading, none, none, mode.traffic > 0});
  }
  mark_roads(cells, streams);
  mark_sides(streams);
  streams_ = std::move(streams);
}

const Stream* DirectionMap::stream_of(const Track& track) const {
  const std::size_t cell = motion_cell_at(centre_of(track.box()));
  const auto fit = [&](const Stream& stream) {
    return track.has_moved() ? alignment(track.heading, stream.heading)
                             : static_cast<float>(stream.side.row(0)[cell]);
  };
  const auto best = std::ranges::max_element(streams_, {}, fit);
  return best != streams_.end() && fit(*best) > 0.3F ? &*best : nullptr;
}

Vector DirectionMap::heading_at(Vector place) const { return cells_.at(motion_cell_at(place)); }

void DirectionMap::save(ArchiveWriter& archive) const {
  for (const Vector cell : cells_) {
    archive.put(cell.real());
    archive.put(cell.imag());
  }
  perspective_.save(archive);
}

void DirectionMap::load(ArchiveReader& archive) {
  for (Vector& cell : cells_) {
    cell = {archive.get(-kMostSeconds, kMostSeconds), archive.get(-kMostSeconds, kMostSeconds)};
  }
  perspective_.load(archive);
  find_streams();
}

}  // namespace ldv::vision
