#include "server/hub.h"
#include "tests/support/test.h"
#include "vision/sensor/frozen_detail.h"

namespace ldv::server {
namespace {

// A server with one camera. Its steady clock starts at 0, when the wall clock shows `started`.
struct OneCamera : Tally, Hub {
  OneCamera(Time started, const std::string& folder) : Hub({.state_dir = folder}, *this) {
    set_timing(Timing::kReceipt);
    set_correction(started * kSecond);
  }

  // Returns `since`. Both times are seconds by the wall clock.
  Time report(Time time, std::string_view status, Time unchanged = 0) {
    const std::string detail = vision::frozen_detail(unchanged * kSecond);
    const Time clock = time * kSecond - correction();
    advance(clock);
    ReadingsBuilder builder;
    builder.add({"a", kNoSeq, kNoTime, status == "ok" ? 0.5 : kNullValue,
                 AttributesBuilder().add("status", status).add("detail", detail).view()});
    add(std::make_shared<ReadingBatch>(builder.take()), clock);
    return (source().since + correction()) / kSecond;
  }
  const Source& source() const { return sources().table().at("a"); }
};

TEST(an_outage_outlasts_other_causes_long_pauses_and_restarts) {
  const std::string folder = test::scratch_folder();
  {
    OneCamera server(1000, folder);
    EXPECT_EQ(server.report(1000, "ok"), 1000);
    EXPECT_EQ(server.report(1030, "unreachable"), 1030);
    EXPECT_EQ(server.report(1060, "denied"), 1030);
    EXPECT_EQ(server.report(9000, "corrupt"), 1030);
  }
  {
    OneCamera server(20'000, folder);
    EXPECT_EQ(server.report(20'000, "unreachable"), 1030);
    EXPECT_EQ(server.report(20'030, "learning"), 20'030);
  }
  EXPECT_EQ(OneCamera(30'000, folder).report(30'000, "unreachable"), 30'000);
  EXPECT_EQ(OneCamera(9'000'000, folder).report(9'000'000, "unreachable"), 9'000'000);
}

TEST(a_camera_is_frozen_since_its_last_new_picture_also_after_a_restart) {
  const std::string folder = test::scratch_folder();
  EXPECT_EQ(OneCamera(1000, folder).report(1700, "frozen", 600), 1100);
  {
    OneCamera server(5000, folder);
    server.report(5000, "ok");
    EXPECT_EQ(server.report(5600, "frozen", 600), 1100);
    EXPECT_EQ(server.source().frozen_at + server.correction(), 1100 * kSecond);
  }
  OneCamera server(8000, folder);
  server.report(8000, "ok");
  server.report(8030, "ok");
  EXPECT_EQ(server.report(8630, "frozen", 600), 8030);
}

TEST(a_source_is_silent_by_its_own_interval) {
  OneCamera server(0, "");
  server.report(0, "ok");
  EXPECT_EQ(server.source().silent_at(30 * kSecond), 900 * kSecond);
  EXPECT_EQ(server.source().silent_at(1200 * kSecond), 3000 * kSecond);
  for (const Time time : {1200, 2400, 2401}) server.report(time, "ok");
  EXPECT_EQ(server.source().silent_at(0), 5401 * kSecond);
  for (const Time time : {2402, 2403, 5000}) server.report(time, "ok");
  EXPECT_EQ(server.source().silent_at(0), 5900 * kSecond);
}

}  // namespace
}  // namespace ldv::server
