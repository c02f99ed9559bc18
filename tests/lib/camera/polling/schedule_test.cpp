#include "camera/polling/schedule.h"

#include <algorithm>
#include <map>
#include <vector>

#include "tests/support/test.h"

namespace ldv::camera {
namespace {

constexpr Time kInterval = 30 * kSecond;
constexpr Lanes kAll{0b111111};
using Starts = std::map<std::string, std::vector<Time>>;

Schedule schedule_of(int cameras, int servers = 1) {
  std::vector<Schedule::Plan> plans(cameras);
  for (int i = 0; i < cameras; ++i)
    plans[i] = {std::to_string(i), std::to_string(i % servers), kInterval};
  Schedule schedule(1);
  schedule.add(plans, 0);
  return schedule;
}

// One poll at a time, each of which takes `cost`.
Starts run(Schedule schedule, Time end, Time cost,
           const std::function<Schedule::Result(const std::string&, Time)>& answer = {}) {
  Starts starts;
  for (Time now = 0; (now = std::max(now, schedule.next_due(kAll))) < end;) {
    const auto turn = schedule.take(now, kAll);
    if (!turn) continue;
    starts[turn->id].push_back(now);
    now += cost;
    schedule.finish(turn->id, answer ? answer(turn->id, now) : Schedule::Result{}, now);
  }
  return starts;
}

TEST(polls_are_spread_over_the_interval_and_keep_their_phase) {
  std::map<Time, int> per_second;
  for (const auto& [id, times] : run(schedule_of(3000), 3 * kInterval, 1000)) {
    EXPECT_EQ(times, std::vector{times[0], times[0] + kInterval, times[0] + 2 * kInterval});
    ++per_second[times[0] / kSecond];
  }
  for (const auto& [second, count] : per_second) EXPECT_EQ(count, 100);
}

TEST(a_few_cameras_start_at_once) {
  EXPECT_EQ(run(schedule_of(5), kInterval, 0)["4"], std::vector{kSecond});
}

TEST(a_failing_camera_is_tried_soon_then_less_often_and_recovers) {
  const auto answer = [](const std::string& /*id*/, Time now) {
    return now < 3600 * kSecond ? Schedule::Result{Fault::Status::kUnreachable}
                                : Schedule::Result{};
  };
  Starts starts = run(schedule_of(2), 5000 * kSecond, 0, answer);
  for (const auto& [id, times] : starts) {
    EXPECT(times[1] - times[0] >= kInterval && times[1] - times[0] < 2 * kInterval);
    EXPECT(times[5] - times[4] >= 16 * kInterval && times[7] - times[6] <= 600 * kSecond);
    EXPECT_EQ(times.back() - times[times.size() - 2], kInterval);
  }
  EXPECT(starts["0"][1] - starts["0"][0] != starts["1"][1] - starts["1"][0]);
}

TEST(a_refused_login_rests_for_five_minutes) {
  const auto deny = [](const std::string& /*id*/, Time /*now*/) {
    return Schedule::Result{Fault::Status::kDenied};
  };
  EXPECT(run(schedule_of(1), 400 * kSecond, 0, deny)["0"].at(1) >= 300 * kSecond);
}

TEST(a_hold_covers_the_whole_server_and_no_other) {
  const auto answer = [](const std::string& /*id*/, Time now) {
    return now == 0 ? Schedule::Result{.fault = Fault::Status::kUnreachable,
                                       .hold_server = 100 * kSecond}
                    : Schedule::Result{};
  };
  Starts starts = run(schedule_of(3, 2), 130 * kSecond, 0, answer);
  EXPECT(starts["0"].at(1) >= 100 * kSecond && starts["2"].at(0) >= 100 * kSecond);
  EXPECT_EQ(starts["1"].size(), 5U);
}

TEST(overload_costs_every_camera_alike) {
  const Starts starts = run(schedule_of(100), 3000 * kSecond, kSecond);
  EXPECT_EQ(starts.size(), 100U);
  for (const auto& [id, times] : starts) EXPECT_NEAR(times.size(), 30, 1);
}

TEST(a_hold_up_is_not_followed_by_a_flood) {
  Schedule schedule = schedule_of(3000);
  int started = 0;
  while (schedule.take(10 * kInterval, kAll)) ++started;
  EXPECT(started > 0 && started < 40);
  schedule.resume(20 * kInterval);
  EXPECT(schedule.next_due(kAll) >= 20 * kInterval);
}

}  // namespace
}  // namespace ldv::camera
