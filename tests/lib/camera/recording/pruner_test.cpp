#include <thread>

#include "camera/recording/recording.h"
#include "core/files.h"
#include "tests/support/test.h"

namespace ldv::camera {
namespace {

constexpr Time kDay = 24 * kHour;

Frame notice(const std::string& id, Time time) {
  return {std::make_shared<const Camera>(Camera{.id = id}), time, Unchanged{}};
}

TEST(old_frames_go_and_so_does_a_camera_that_has_no_others) {
  const auto root = test::scratch_folder();
  Recorder recorder(root, 7 * kDay);
  recorder.write(notice("gone", kDay));
  recorder.write(notice("here", kDay));
  replace_file(root / "here/1970 notes.txt", "mine");
  const auto is_listed = [&] {
    return read_input(root / kRecordedCatalog, "it").find("gone") != kNowhere;
  };
  for (Time time = 9 * kDay; time == 9 * kDay || is_listed(); time += kHour) {
    recorder.write(notice("here", time));
    recorder.flush();
  }
  EXPECT(!exists(root / "gone"));
  EXPECT(exists(root / "here/1970 notes.txt"));
}

TEST(a_clock_that_is_far_ahead_prunes_only_what_was_old_before) {
  const auto root = test::scratch_folder();
  {
    Recorder recorder(root);
    for (const Time day : {1, 9, 10}) recorder.write(notice("a", day * kDay));
  }
  Pruner pruner(7 * kDay);
  pruner.start({root / "a"}, 50 * kDay, 0);
  while (!pruner.is_due(kNever)) std::this_thread::yield();
  EXPECT(!exists(root / "a" / (time_name(kDay, 0) + ".unchanged")));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(root / "a"), {}), 2);
}

}  // namespace
}  // namespace ldv::camera
