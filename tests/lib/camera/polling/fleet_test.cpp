#include "camera/polling/fleet.h"

#include <atomic>
#include <thread>

#include "camera/catalog/catalog.h"
#include "tests/lib/camera/no_video.h"
#include "tests/support/http_server.h"
#include "tests/support/test.h"

namespace ldv::camera {
namespace {

constexpr Time kPollInterval = 30 * kSecond;

test::HttpAnswer answer(const test::HttpRequest& request) {
  if (request.path == "/hang") return {.status = test::HttpAnswer::kNever};
  return {.body = "\xff\xd8" + request.path};
}

// Its streams have no frames, and take until they are released.
struct HeldStreams : NoVideo {
  struct Empty : VideoReader {
    std::optional<Frame> next() override { return std::nullopt; }
    void cancel() override {}
  };

  Reader read_stream(const http::Url& /*url*/, Time /*timeout*/, Pictures pictures) override {
    ++(pictures == Pictures::kJpeg ? key_frames : samples);
    released.wait(false);
    return std::make_unique<Empty>();
  }

  std::atomic<bool> released = false;
  std::atomic<int> key_frames = 0;
  std::atomic<int> samples = 0;
};

struct FleetRig {
  explicit FleetRig(FleetLimits limits = {})
      : fleet(tools, kPollInterval, limits, tally, [](Time /*when*/) {}) {}

  Entry camera(const std::string& id, const std::string& path) const {
    return entry_of_uri(server.url(path), id);
  }

  // Polls at a standing time until the other threads have made `done` true.
  void poll_until(Time time, const std::function<bool()>& done) {
    for (now = time; fleet.start_due_polls(), !done();) std::this_thread::yield();
  }
  void poll_until_frame(Time time, const std::string& id) {
    poll_until(time, [&] { return fleet.queue().holds(id); });
  }

  test::HttpServer server{answer};
  std::atomic<Time> now = 0;
  http::HttpClient http;
  HeldStreams video;
  Tally tally;
  PollTools tools{{.timeout = kNever}, http, video, [this] { return now.load(); }};
  Fleet fleet;
};

TEST(hanging_cameras_give_way_when_connections_run_out) {
  FleetRig rig({.connections = 2});
  rig.fleet.set_cameras(
      {rig.camera("a", "/hang"), rig.camera("b", "/hang"), rig.camera("good", "/")});
  rig.poll_until(kSecond, [] { return true; });
  EXPECT_EQ(rig.tally["polls"], 2U);
  rig.poll_until_frame(kSecond + Schedule::kSlow, "good");
  EXPECT_EQ(rig.tally["skipped"], 1U);
  EXPECT_EQ(rig.fleet.queue().take().frames.size(), 1U);
}

TEST(a_camera_is_not_polled_while_its_last_picture_waits) {
  FleetRig rig;
  rig.fleet.set_cameras({rig.camera("a", "/")});
  rig.poll_until_frame(0, "a");
  while (rig.tally["skipped"] < 3) rig.poll_until(rig.now + kPollInterval, [] { return true; });
  EXPECT_EQ(rig.tally["polls"], 1U);
}

TEST(video_that_has_waited_long_for_room_is_cut_down_to_a_key_frame_for_a_while) {
  FleetRig rig({.streams = 1});
  const std::string url = "rtsp" + rig.server.url("/").substr(4);
  const Entry waiting = entry_of_uri(url, "b");
  rig.fleet.set_cameras({entry_of_uri(url, "a"), waiting});
  rig.poll_until(kPollInterval / 3, [&] { return rig.video.samples == 1; });
  rig.video.released = true;
  rig.video.released.notify_all();
  rig.poll_until(rig.now, [&] { return rig.video.key_frames == 1; });
  EXPECT_EQ(rig.tally["partial"], 1U);
  EXPECT_EQ(rig.tally["skipped"], 0U);
  rig.fleet.set_cameras({waiting});
  while (rig.video.samples < 2) {
    rig.poll_until(rig.now + kSecond, [] { return true; });
    if (rig.fleet.queue().holds("b")) rig.fleet.queue().take();
  }
}

TEST(a_full_queue_refuses_video_but_no_notice) {
  FrameQueue queue(1000);
  const auto camera = std::make_shared<const Camera>();
  EXPECT(queue.put({camera, 0, Picture{std::string(1000, 'x'), true}}));
  EXPECT(queue.is_crowded() && !queue.put({camera, 1, VideoFrame{}}));
  EXPECT(queue.put({camera, 1, ClipEnd{}}));
  EXPECT_EQ(queue.take().frames.size(), 2U);
  EXPECT(!queue.is_crowded());
}

TEST(a_renamed_picture_keeps_its_rhythm_and_a_removed_camera_says_so) {
  FleetRig rig;
  rig.fleet.set_cameras({rig.camera("a", "/1"), rig.camera("gone", "/hang")});
  rig.poll_until_frame(kSecond, "a");
  rig.fleet.queue().take();
  rig.fleet.set_cameras({rig.camera("a", "/2")});
  EXPECT(std::holds_alternative<Removed>(rig.fleet.queue().take().frames.at(0).content));
  rig.poll_until(kPollInterval - 1, [] { return true; });
  EXPECT_EQ(rig.tally["polls"], 2U);
  while (rig.tally["polls"] < 3) rig.poll_until(rig.now + kSecond, [] { return true; });
  EXPECT_EQ(std::get<Picture>(rig.fleet.queue().take().frames.at(0).content).bytes, "\xff\xd8/2");
}

TEST(an_entry_limits_where_its_polls_may_lead) {
  FleetRig rig;
  Entry entry = rig.camera("a", "/");
  entry.reach = http::Reach::kPrivate;
  Entry stream = entry;
  stream.location.replace(0, 4, "rtsp");
  for (const Entry& limited : {entry, stream}) {
    rig.fleet.set_cameras({limited});
    rig.poll_until_frame(rig.now + kSecond, "a");
    EXPECT_EQ(std::get<Fault>(rig.fleet.queue().take().frames.at(0).content).detail,
              http::kOutOfReach);
  }
  EXPECT(rig.server.requests().empty());
}

}  // namespace
}  // namespace ldv::camera
