#include "linear_road/expressway.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

namespace ldv::linear_road {
namespace {

constexpr int kLavMinutes = 5;
constexpr int kReportsToBeStopped = 4;
constexpr int kSegmentsWarned = 4;
constexpr int kFreeCars = 50;
constexpr int kFreeSpeed = 40;
// A vehicle that is silent for this many seconds has gone, even from an accident.
constexpr int kGoneAfter = 120;
constexpr int kUncleared = std::numeric_limits<int>::max() - 1;

int minute_of(int time) { return time / 60; }

struct Vehicle {
  std::int32_t time = -2 * kGoneAfter;
  std::int32_t pos = -1;
  std::int32_t quoted_cars = 0;  // Over kFreeCars. 0 if it owes nothing.
  float speeds = 0;              // The sum of those in this minute and segment,
  std::uint8_t reports = 0;      // and their number.
  std::uint8_t unmoved = 0;      // Reports running from this place, up to kReportsToBeStopped.
  std::uint8_t lane = 0;
  std::uint8_t stretch = 0;  // Its direction and segment.

  bool blocks_a_lane() const {
    return unmoved == kReportsToBeStopped && lane > 0 && lane < kExitLane;
  }
};

struct Minute {
  int number = -1;
  int cars = 0;
  double speeds = 0;  // The sum of each vehicle's mean.
};

struct Stretch {
  std::array<Minute, kLavMinutes + 1> minutes;
  // What holds throughout the minute `summarised`.
  int summarised = -1;
  int cars = 0;
  int lav = -1;

  Minute& at(int minute) {
    Minute& found = minutes[minute % minutes.size()];
    if (found.number != minute) found = {minute};
    return found;
  }

  void summarise(int now) {
    if (std::exchange(summarised, now) == now) return;
    cars = 0;
    double sum = 0;
    int count = 0;
    for (const Minute& minute : minutes) {
      if (minute.cars == 0 || minute.number >= now || minute.number < now - kLavMinutes) continue;
      if (minute.number == now - 1) cars = minute.cars;
      sum += minute.speeds / minute.cars;
      ++count;
    }
    // A mean that is a whole number must not be rounded to just below it.
    lav = count == 0 ? -1 : static_cast<int>(sum / count + 1e-11);
  }
};

struct Accident {
  int stretch = 0;
  int began = 0;  // Minutes.
  int cleared = kUncleared;
};

double toll_for(int cars_over) { return 2.0 * cars_over * cars_over; }

}  // namespace

struct Expressway::State {
  using Place = std::tuple<int, int, int>;  // Direction, lane, position.
  struct Blockage {
    int vehicles = 0;
    Accident accident;  // While there are two or more.
  };

  static Place place_of(const Vehicle& vehicle) {
    return {vehicle.stretch / kSegments, vehicle.lane, vehicle.pos};
  }

  void stop(const Vehicle& vehicle) {
    Blockage& blockage = blockages[place_of(vehicle)];
    if (++blockage.vehicles == 2) blockage.accident = {vehicle.stretch, minute_of(time)};
  }

  void leave(const Vehicle& vehicle, int when) {
    const auto found = blockages.find(place_of(vehicle));
    const int left = --found->second.vehicles;
    if (left == 1) past_accidents.emplace_back(found->second.accident).cleared = minute_of(when);
    if (left == 0) blockages.erase(found);
  }

  void begin_minute(int minute) {
    absl::erase_if(vehicles, [&](const auto& entry) {
      const Vehicle& vehicle = entry.second;
      const bool gone = vehicle.time < minute * 60 - kGoneAfter;
      if (gone && vehicle.blocks_a_lane()) leave(vehicle, vehicle.time + kGoneAfter);
      return gone;
    });
    std::erase_if(past_accidents, [&](const Accident& past) { return past.cleared + 1 < minute; });
  }

  std::optional<int> accident_ahead(const Report& report) const {
    const int minute = minute_of(time);
    const int forwards = report.dir == 0 ? 1 : -1;
    int nearest = kSegmentsWarned + 1;
    const auto consider = [&](const Accident& accident) {
      const int distance = (accident.stretch % kSegments - report.seg) * forwards;
      if (accident.stretch / kSegments == report.dir && distance >= 0 && accident.began < minute) {
        nearest = std::min(nearest, distance);
      }
    };
    for (const Accident& accident : past_accidents) consider(accident);
    for (const auto& [place, blockage] : blockages) {
      if (blockage.vehicles > 1) consider(blockage.accident);
    }
    if (nearest > kSegmentsWarned) return std::nullopt;
    return report.seg + nearest * forwards;
  }

  void count_speed(Vehicle& vehicle, const Report& report, int stretch) {
    Minute& minute = stretches[stretch].at(minute_of(time));
    if (vehicle.reports > 0 && vehicle.stretch == stretch &&
        minute_of(vehicle.time) == minute.number) {
      minute.speeds -= static_cast<double>(vehicle.speeds) / vehicle.reports;
    } else {
      ++minute.cars;
      vehicle.speeds = 0;
      vehicle.reports = 0;
    }
    if (vehicle.reports < std::numeric_limits<std::uint8_t>::max()) {
      vehicle.speeds += static_cast<float>(report.speed);
      ++vehicle.reports;
    }
    minute.speeds += static_cast<double>(vehicle.speeds) / vehicle.reports;
  }

  void move(Vehicle& vehicle, const Report& report, int stretch) {
    if (place_of(vehicle) != Place(report.dir, report.lane, report.pos)) {
      if (vehicle.blocks_a_lane()) leave(vehicle, time);
      vehicle.unmoved = 0;
    }
    vehicle.time = time;
    vehicle.pos = report.pos;
    vehicle.lane = static_cast<std::uint8_t>(report.lane);
    vehicle.stretch = static_cast<std::uint8_t>(stretch);
    if (vehicle.unmoved == kReportsToBeStopped) return;
    ++vehicle.unmoved;
    if (vehicle.blocks_a_lane()) stop(vehicle);
  }

  Outcome::Quote quote(Vehicle& vehicle, const Report& report, Stretch& stretch) const {
    stretch.summarise(minute_of(time));
    const auto accident = accident_ahead(report);
    if (stretch.cars > kFreeCars && stretch.lav >= 0 && stretch.lav < kFreeSpeed && !accident) {
      vehicle.quoted_cars = stretch.cars - kFreeCars;
    }
    return {stretch.lav, toll_for(vehicle.quoted_cars), accident};
  }

  int time = 0;
  absl::flat_hash_map<std::int32_t, Vehicle> vehicles;
  std::array<Stretch, 2 * kSegments> stretches;
  std::map<Place, Blockage> blockages;
  std::vector<Accident> past_accidents;  // That still count.
};

Expressway::Expressway() : state_(std::make_unique<State>()) {}
Expressway::Expressway(Expressway&&) noexcept = default;
Expressway& Expressway::operator=(Expressway&&) noexcept = default;
Expressway::~Expressway() = default;

Outcome Expressway::take(const Report& report) {
  State& state = *state_;
  if (minute_of(report.time) > minute_of(state.time)) state.begin_minute(minute_of(report.time));
  state.time = report.time;

  Vehicle& vehicle = state.vehicles[report.vid];
  const int stretch = report.dir * kSegments + report.seg;
  const bool under_way = vehicle.time >= report.time - kReportEvery;
  Outcome outcome;
  if (!under_way || vehicle.stretch != stretch) {
    const int owed = std::exchange(vehicle.quoted_cars, 0);
    if (under_way) outcome.charge = toll_for(owed);
    if (report.lane != kExitLane) {
      outcome.quote = state.quote(vehicle, report, state.stretches[stretch]);
    }
  }
  state.count_speed(vehicle, report, stretch);
  state.move(vehicle, report, stretch);
  return outcome;
}

void Expressway::expect(std::int32_t vid) const { state_->vehicles.prefetch(vid); }

std::int32_t Expressway::time() const { return state_->time; }

}  // namespace ldv::linear_road
