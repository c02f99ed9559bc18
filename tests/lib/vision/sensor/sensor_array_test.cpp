#include "vision/sensor/sensor_array.h"

#include <fstream>
#include <random>
#include <thread>

#include "tests/lib/vision/drawn_road.h"
#include "tests/lib/vision/filmed_road.h"
#include "tests/support/test.h"

namespace ldv::vision {
namespace {

namespace fs = std::filesystem;
using camera::Frame;
using test::camera_called;

camera::Picture picture(unsigned number) {
  const test::Bytes bytes = test::to_jpeg(test::DrawnRoad{.traffic = number}.draw());
  return {{bytes.begin(), bytes.end()}};
}

struct Site {
  explicit Site(const SensorSettings& settings = {}, unsigned threads = 1)
      : sensors(settings, tally, threads) {}

  // Shows the camera new stills, and gives the last one's findings.
  Findings show(const std::shared_ptr<const camera::Camera>& camera, int count = 1, Time now = 0) {
    Findings found;
    for (int i = 0; i < count; ++i) {
      ++shown;
      found = sensors.process({{{camera, shown * 30 * kSecond, picture(shown)}}}, now);
    }
    return found;
  }
  Status status_after(const std::string& id, int count, Time now = 0) {
    return show(camera_called(id), count, now).at(0).status;
  }

  std::vector<std::string> warnings;
  Tally tally{[this](const std::string& message) { warnings.push_back(message); }};
  SensorArray sensors;
  unsigned shown = 0;
};

SensorSettings with_state() { return {.state_dir = test::scratch_folder() / "new/state"}; }

std::vector<std::string> outline(const Findings& found) {
  std::vector<std::string> lines;
  for (const Finding& finding : found) {
    lines.push_back(finding.source() + " " + std::to_string(finding.seq) + " " +
                    std::to_string(finding.time) + " " + std::string(status_name(finding.status)) +
                    " " + (finding.measure ? to_text(finding.measure->value) : ""));
  }
  return lines;
}

TEST(any_number_of_threads_and_any_batching_give_the_same_findings) {
  const std::array cameras = {camera_called("a"), camera_called("b"), camera_called("c")};
  std::mt19937 random(1);
  camera::FrameBatch batch;
  for (unsigned i = 0; i < 70; ++i) {
    Frame frame{cameras.at(random() % 5 % 3), i * kSecond, picture(i)};
    if (i % 11 == 3) frame.content = camera::Fault{};
    if (i % 13 == 5) frame.content = camera::Picture{"not a picture"};
    batch.frames.push_back(std::move(frame));
  }
  Site serial;
  Findings wanted;
  for (const Frame& frame : batch.frames)
    wanted.push_back(serial.sensors.process({{frame}}, 0).at(0));
  EXPECT(test::levels(wanted).find('l') != std::string::npos);
  for (const unsigned threads : {2, 7}) {
    EXPECT_EQ(outline(Site({}, threads).sensors.process(batch, 0)), outline(wanted));
  }
}

TEST(a_notice_becomes_a_status_of_each_zone) {
  Site site({.zones = "a:0,0,1,0,1,1;b:0,0,0,1,1,1"});
  const camera::Fault denied{camera::Fault::Status::kDenied, "wrong password"};
  const Findings found = site.sensors.process({{{camera_called("x"), 5, denied}}}, 0);
  EXPECT_EQ(outline(found), std::vector<std::string>{"x/a 1 5 denied ", "x/b 1 5 denied "});
  EXPECT_EQ(found[1].detail, "wrong password");
}

TEST(a_sample_of_video_gives_a_finding_at_its_end) {
  test::FilmedRoad film;
  film.road.set_traffic(test::kCrawl, test::kCrawl);
  const auto camera = camera_called("a");
  camera::FrameBatch batch;
  for (Time time = 0; time < 4 * kSecond; time += film.step) {
    const LumaPlane frame = film.shoot();
    batch.frames.push_back(
        {camera, time, camera::VideoFrame{320, 240, {frame.row(0), frame.row(240)}}});
  }
  Site ended;
  EXPECT(ended.sensors.process(batch, 0).empty());
  EXPECT_EQ(test::levels(ended.sensors.finish()), "h");
  batch.frames.push_back({camera, 4 * kSecond, camera::ClipEnd{}});
  EXPECT_EQ(test::levels(Site().sensors.process(batch, 0)), "h");
}

TEST(new_zones_keep_what_was_learned) {
  Site site;
  EXPECT_EQ(site.status_after("a", 7), Status::kOk);
  const Findings found = site.show(std::make_shared<const camera::Camera>(
      camera::Camera{.id = "a", .zones = "left:.25,0,.5,0,.5,1,.25,1"}));
  EXPECT_EQ(found.at(0).source(), "a/left");
  EXPECT_EQ(found[0].status, Status::kOk);
  EXPECT_EQ(found[0].seq, 8);
}

TEST(bad_zones_are_an_error_as_a_setting_and_a_warning_for_one_camera) {
  EXPECT_ERROR(Site({.zones = "north:1,2"}), "north");
  EXPECT_ERROR(Site({.mask = "missing.png"}), "missing.png");
  EXPECT_ERROR(Site(SensorSettings{{.medium_threshold = 0.9}}), "medium-threshold (0.9) is above");
  Site site;
  const auto camera =
      std::make_shared<const camera::Camera>(camera::Camera{.id = "a", .zones = "north:1,2"});
  EXPECT_EQ(site.show(camera, 7).at(0).status, Status::kOk);
  EXPECT_EQ(site.tally["bad-zones-or-mask"], 1U);
}

TEST(a_removed_camera_starts_again) {
  Site site;
  site.status_after("a", 7);
  const Frame removal{camera_called("a"), 0, camera::Removed{}};
  EXPECT(site.sensors.process({{removal, removal}}, 0).empty());
  EXPECT_EQ(site.status_after("a", 1), Status::kLearning);
}

TEST(state_is_kept_for_any_id_inside_the_folder) {
  const SensorSettings settings = with_state();
  const std::vector<std::string> ids = {"../a", "..%2fa", "", std::string(300, '/') + "1",
                                        std::string(300, '/') + "2"};
  Site first(settings);
  for (const std::string& id : ids) first.status_after(id, 6);
  first.sensors.save();
  EXPECT_EQ(std::distance(fs::directory_iterator(settings.state_dir), {}), std::ssize(ids));
  Site second(settings);
  for (const std::string& id : ids) EXPECT_EQ(second.status_after(id, 1), Status::kOk);
  EXPECT(second.warnings.empty());
}

TEST(state_is_saved_as_time_passes) {
  const SensorSettings settings = with_state();
  Site site(settings);
  site.status_after("a", 6);
  EXPECT(fs::is_empty(settings.state_dir));
  site.status_after("a", 1, 5 * kSecond);
  EXPECT_EQ(Site(settings).status_after("a", 1), Status::kOk);
}

TEST(a_damaged_state_means_a_warning_and_learning_again) {
  const SensorSettings settings = with_state();
  const fs::path file = StateDir(settings.state_dir).file_of("a");
  const std::vector<std::function<void()>> harms = {
      [&] { fs::resize_file(file, 0); }, [&] { fs::resize_file(file, fs::file_size(file) / 2); },
      [&] { std::fstream(file).seekp(8) << "\x7f"; },
      [&] { std::fstream(file).seekp(999) << "harm"; }};
  for (const auto& harm : harms) {
    Site first(settings);
    first.status_after("a", 6);
    first.sensors.save();
    harm();
    Site second(settings);
    EXPECT_EQ(second.status_after("a", 1), Status::kLearning);
    EXPECT(second.warnings.at(0).find(file.string()) != std::string::npos);
  }
}

TEST(a_folder_that_cannot_be_written_is_an_error_at_first_and_a_warning_later) {
  const SensorSettings settings = with_state();
  Site site(settings);
  site.status_after("a", 6, 5 * kSecond);
  fs::remove_all(settings.state_dir);
  std::ofstream(settings.state_dir) << "a file";
  EXPECT_ERROR(Site{settings}, "Set state-dir");
  EXPECT_EQ(site.status_after("a", 1, 60 * kSecond), Status::kOk);
  EXPECT_EQ(site.tally["state-not-saved"], 1U);
}

TEST(ids_that_keep_changing_leave_few_files_and_spare_an_old_camera) {
  const SensorSettings settings = with_state();
  const auto come_and_go = [](Site& site, const std::string& id) {
    const auto passing = camera_called(id);
    site.sensors.process({{{passing, 0, camera::Unchanged{}}, {passing, 0, camera::Removed{}}}}, 0);
  };
  Site earlier(settings);
  come_and_go(earlier, "old");
  Site site(settings);
  come_and_go(site, "old");
  for (int i = 0; i < 300; ++i) come_and_go(site, std::to_string(i));
  EXPECT_EQ(std::distance(fs::directory_iterator(settings.state_dir), {}), 1 + 256);
  EXPECT(StateDir(settings.state_dir).holds("old") && StateDir(settings.state_dir).holds("299"));
}

TEST(a_running_camera_follows_a_reset) {
  const SensorSettings settings = with_state();
  Site site(settings);
  site.status_after("a", 6);
  site.sensors.save();
  EXPECT(StateDir(settings.state_dir).forget("a"));
  EXPECT(!StateDir(settings.state_dir).forget("a"));
  EXPECT_EQ(site.status_after("a", 2, 2 * kSecond), Status::kLearning);
}

TEST(old_states_are_removed_but_not_that_of_a_camera_that_only_fails) {
  const SensorSettings settings = with_state();
  const fs::path folder = settings.state_dir;
  Site site(settings);
  fs::create_directories(folder);
  for (const auto& [name, days] :
       {std::pair{"old", 60}, {"failing", 60}, {"foreign", 60}, {"lately", 20}, {"newest", 1}}) {
    const fs::path file = folder / (std::string(name) + ".state");
    std::ofstream(file) << (file.stem() == "foreign" ? "other" : "LDVSCENE");
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::days(days));
  }
  const Time start = std::time(nullptr) * kSecond;
  const auto sweep = [&](Time now) {
    site.sensors.forget_long_gone(now, 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  };
  sweep(start);
  EXPECT(fs::exists(folder / "failing.state"));
  const camera::Fault fault{camera::Fault::Status::kCorrupt, "no picture"};
  site.sensors.process({{{camera_called("failing"), start, fault}}}, start);
  while (fs::exists(folder / "old.state")) sweep(start + kHour);
  // The file of "failing" is no real state, so it may have been set aside.
  EXPECT(fs::exists(folder / "failing.state") || fs::exists(folder / "failing.state.bad"));
  EXPECT(fs::exists(folder / "foreign.state") && fs::exists(folder / "lately.state"));
}

}  // namespace
}  // namespace ldv::vision
