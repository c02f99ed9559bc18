#include "linear_road/generator.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace ldv::linear_road {
namespace {

constexpr int kThreeHours = 10'800;
// Reports a second on one expressway rise to this, by a power that makes 12 million of them in all.
constexpr double kFinalRate = 1700;
constexpr double kGrowth = 0.53;
constexpr int kTopSpeed = 100;
constexpr int kFeetPerTurnAndMph = kFeetPerSegment * kReportEvery / 3600;
constexpr int kAccidentEvery = 1200;

void write_line(std::string& out, std::initializer_list<int> numbers, std::string_view rest = "") {
  std::array<char, 192> line;
  char* at = line.data();
  for (const int number : numbers) {
    at = std::to_chars(at, at + 11, number).ptr;
    *at++ = ',';
  }
  at = std::ranges::copy(rest, at - 1).out;
  *at++ = '\n';
  out.append(line.data(), at - line.data());
}

}  // namespace

Generator::Generator(const Spec& spec)
    : random_(spec.seed + 1), roads_(spec.expressways), time_(static_cast<int>(spec.start)) {
  for (Road& road : roads_)
    road.next_accident = time_ + 2 * kReportEvery + below(kAccidentEvery / 2);
}

void Generator::write_second(std::string& out) {
  for (int xway = 0; xway < std::ssize(roads_); ++xway) write_road(xway, out);
  ++time_;
}

void Generator::write_road(int xway, std::string& out) {
  Road& road = roads_[xway];
  std::vector<Vehicle>& turn = road.turns[time_ % kReportEvery];
  std::erase_if(turn, [&](const Vehicle& vehicle) {
    if (vehicle.lane == kExitLane) --road.crowds[vehicle.stretch()];
    return vehicle.lane == kExitLane;
  });
  for (Vehicle& vehicle : turn) drive(vehicle, road);
  if (time_ >= road.next_accident) crash(road, turn, xway);
  const double share = std::min((time_ + 1.0) / kThreeHours, 1.0);
  while (static_cast<double>(turn.size()) < kFinalRate * std::pow(share, kGrowth)) {
    ++road.crowds[turn.emplace_back(enter(xway)).stretch()];
  }
  for (const Vehicle& vehicle : turn) report(vehicle, xway, out);
}

// Speed falls as its segment fills.
void Generator::drive(Vehicle& vehicle, Road& road) {
  if (time_ < vehicle.stands_until) return;
  int& crowd = road.crowds[vehicle.stretch()];
  const int speed = std::clamp(kTopSpeed * 150 / (150 + crowd) + below(21) - 10, 5, kTopSpeed);
  --crowd;
  const int feet = speed * kFeetPerTurnAndMph * (vehicle.dir == 0 ? 1 : -1);
  vehicle.speed = static_cast<std::uint8_t>(speed);
  vehicle.pos = std::clamp(vehicle.pos + feet, 0, kSegments * kFeetPerSegment - 1);
  const bool arrived =
      vehicle.dir == 0 ? vehicle.seg() >= vehicle.exit : vehicle.seg() <= vehicle.exit;
  vehicle.lane = static_cast<std::uint8_t>(arrived ? kExitLane : 1 + below(3));
  ++road.crowds[vehicle.stretch()];
}

// Trips begin anywhere, and tend to end in the middle.
Generator::Vehicle Generator::enter(int xway) {
  const int pos = below(kSegments * kFeetPerSegment);
  const int exit = below(kSegments / 2) + below(kSegments / 2 + 1);
  homes_.push_back(static_cast<std::uint16_t>(xway));
  return {.vid = vehicles() - 1,
          .pos = pos,
          .exit = static_cast<std::uint8_t>(exit),
          .dir = exit * kFeetPerSegment < pos,
          .speed = 10};
}

// A vehicle stops for 10 to 20 minutes, and another with it.
void Generator::crash(Road& road, std::vector<Vehicle>& turn, int xway) {
  if (turn.empty()) return;
  Vehicle& first = turn[below(static_cast<int>(turn.size()))];
  if (first.lane == kExitLane) return;
  first.speed = 0;
  first.stands_until = time_ + kAccidentEvery / 2 + below(kAccidentEvery / 2);
  Vehicle second = first;
  second.vid = enter(xway).vid;
  ++road.crowds[second.stretch()];
  road.turns[below(kReportEvery)].push_back(second);
  road.next_accident = time_ + kAccidentEvery;
}

// One report in a hundred comes with a question: half for a balance, and a tenth for a day's tolls.
void Generator::report(const Vehicle& vehicle, int xway, std::string& out) {
  const int vid = vehicle.vid;
  write_line(
      out,
      {0, time_, vid, vehicle.speed, xway, vehicle.lane, vehicle.dir, vehicle.seg(), vehicle.pos},
      ",-1,-1,-1,-1,-1,-1");
  const int chance = below(1000);
  if (chance >= 10) return;
  const int qid = questions_++;
  if (chance < 5) {
    write_line(out, {2, time_, vid, -1, -1, -1, -1, -1, -1, qid, -1, -1, -1, -1, -1});
  } else if (chance == 5) {
    write_line(out, {3, time_, vid, -1, xway, -1, -1, -1, -1, qid, -1, -1, -1, -1,
                     1 + below(kHistoryDays)});
  } else {
    write_line(out, {4, time_, vid, -1, xway, -1, -1, -1, -1, qid, vehicle.seg(), vehicle.exit,
                     1 + below(7), 1 + below(1440), -1});
  }
}

void Generator::write_history(std::int32_t vid, std::string& out) {
  for (int day = 1; day <= kHistoryDays; ++day)
    write_line(out, {vid, day, homes_[vid], below(100)});
}

}  // namespace ldv::linear_road
