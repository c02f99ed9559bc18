#include "camera/recording/folder.h"

#include <algorithm>

#include "camera/catalog/catalog.h"
#include "camera/recording/recording.h"
#include "camera/recording/replay.h"
#include "core/files.h"
#include "tests/lib/camera/no_video.h"
#include "tests/support/test.h"

namespace ldv::camera {
namespace {

using Lines = std::vector<std::string>;

std::string describe(const Frame& frame) {
  std::string text = frame.camera->id + ' ' + to_text(to_seconds(frame.time)) + ' ';
  if (const auto* picture = std::get_if<Picture>(&frame.content)) {
    return text + picture->bytes + (picture->streamed ? " streamed" : "");
  }
  if (const auto* video = std::get_if<VideoFrame>(&frame.content)) {
    return text + std::to_string(video->width) +
           std::string(video->luma.begin(), video->luma.end());
  }
  if (const auto* fault = std::get_if<Fault>(&frame.content)) {
    return text + "fault " + test::show(fault->status);
  }
  return text + "kind " + std::to_string(frame.content.index());
}

Lines replay(const std::vector<Entry>& entries) {
  NoVideo video;
  Tally tally;
  Replay frames(entries, 30 * kSecond, video, tally);
  Lines lines;
  for (FrameBatch batch; !(batch = frames.take()).frames.empty();) {
    std::ranges::transform(batch.frames, std::back_inserter(lines), describe);
  }
  return lines;
}

Entry folder_of(const std::filesystem::path& folder, const Lines& names) {
  std::filesystem::create_directories(folder);
  for (const std::string& name : names) replace_file(folder / name, name);
  return entry_of_uri(folder);
}

TEST(names_sort_as_people_count) {
  const Lines sorted = {"1.jpg",
                        "02.jpg",
                        "2.jpg",
                        "10.jpg",
                        "a9",
                        "A10",
                        "a10b",
                        "b99999999999999999999998",
                        "b99999999999999999999999"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j)
      EXPECT_EQ(natural_less(sorted[i], sorted[j]), i < j);
  }
}

TEST(times_in_names) {
  constexpr Time kMinute = 1'767'322'920 * kSecond;  // 2026-01-02 03:02 UTC
  const std::vector<std::pair<std::string, std::optional<Time>>> cases = {
      {"2026-01-02_03-02-05.jpg", kMinute + 5 * kSecond},
      {"cam7_20260102_030205.jpg", kMinute + 5 * kSecond},
      {"20260102030205250.jpg", kMinute + 5'250'000},
      {"2026-01-02T03:02:05.000001Z.jpg", kMinute + 5'000'001},
      {"2026-01-02T11:02:00+08:00.jpg", kMinute},
      {"a_20260102_0302_00001.01251.jpg", kMinute},
      {"202601020302.jpg", kMinute},
      {"cam052x2026010203x00014.jpg", std::nullopt},
      {"2026-01-02.jpg", std::nullopt},
      {"2026-02-30_03-02.jpg", std::nullopt},
  };
  for (const auto& [name, time] : cases) {
    test::set_context(name);
    EXPECT_EQ(NameClock().read(name), time);
  }
}

// As minutes after midnight UTC.
std::vector<Time> minutes_in(const std::string& zone, const std::string& day, const Lines& names) {
  NameClock clock{format::TimeReader(zone)};
  const Time midnight = NameClock().read(day + "_00-00").value_or(0);
  std::vector<Time> minutes;
  for (const std::string& name : names) {
    minutes.push_back(
        (clock.read(std::string(day).append("_").append(name)).value_or(0) - midnight) /
        (60 * kSecond));
  }
  return minutes;
}

TEST(times_in_names_follow_the_clocks_of_their_zone) {
  using Minutes = std::vector<Time>;
  const std::string paris = "Europe/Paris";
  EXPECT_EQ(minutes_in(paris, "2026-07-01", {"08-00", "08-00Z", "08-00_UTC", "08-00+01:00"}),
            Minutes{360, 480, 480, 420});
  EXPECT_EQ(minutes_in(paris, "2026-07-01", {"08-00Zurich"}), Minutes{360});
  EXPECT_EQ(minutes_in(paris, "2026-03-29", {"01-59", "02-30", "03-00"}), Minutes{59, 90, 60});
  // The hour that comes twice: with a counter before the time, and with a mark after it.
  EXPECT_EQ(minutes_in(paris, "2026-10-25", {"01-50", "02-10", "02-50", "02-20", "02-55", "03-00"}),
            Minutes{-10, 10, 50, 80, 115, 120});
  EXPECT_EQ(minutes_in(paris, "2026-10-25", {"02-00", "02-00 (2)", "02-30", "02-30 (2)"}),
            Minutes{0, 60, 30, 90});
  EXPECT_EQ(minutes_in("America/New_York", "2026-11-01", {"01-30", "01-30 (2)", "02-00"}),
            Minutes{330, 390, 420});
}

TEST(a_start_time_that_is_unclear_is_refused) {
  EXPECT_EQ(Dating::read("1970-01-01 03:00", "+02:00").start, kHour);
  EXPECT_ERROR(Dating::read("soon", ""), "start-time \"soon\" is no time");
  EXPECT_ERROR(Dating::read("01/02/2026 08:00", ""), "the day or the month first");
  EXPECT_ERROR(Dating::read("auto", "Paris"), "timezone \"Paris\" is unknown");
}

TEST(folders_are_merged_in_time_order) {
  const auto root = test::scratch_folder();
  Entry quick = folder_of(root / "b", {"x.png", "y.png", "z.png"});
  quick.interval = 20 * kSecond;
  EXPECT_EQ(replay({folder_of(root / "a", {"10.JPG", "9.jpg", ".hidden.jpg", "notes.txt"}), quick,
                    entry_of_uri(root / "absent"), folder_of(root / "empty", {})}),
            Lines{"a 0 9.jpg", "b 0 x.png", "absent 0 fault 0", "empty 0 fault 0", "b 20 y.png",
                  "a 30 10.JPG", "b 40 z.png"});
}

TEST(times_count_only_if_every_name_has_one) {
  const auto root = test::scratch_folder();
  EXPECT_EQ(replay({folder_of(root / "a", {"a19700101_0002.jpg", "b19700101_0001.jpg"})}),
            Lines{"a 60 b19700101_0001.jpg", "a 120 a19700101_0002.jpg"});
  EXPECT_EQ(replay({folder_of(root / "a", {"c.jpg"})}).back(), "a 60 c.jpg");
}

TEST(a_recording_replays_to_the_same_frames) {
  const auto root = test::scratch_folder();
  const auto camera = std::make_shared<const Camera>(
      Camera{.id = "../a b",
             .attributes =
                 AttributesBuilder().add("name", "N").add("code", "17").add("lanes", 2.0).build(),
             .zones = "n:0,0,1,0,1,1",
             .jam_at = 0.5});
  const std::vector<Frame> frames = {
      {camera, 1, Picture{"still"}},
      {camera, 2 * kSecond, Picture{"frame", true}},
      {camera, 3 * kSecond, VideoFrame{2, 1, {'\n', 'x'}}},
      {camera, 3 * kSecond, ClipEnd{}},
      {camera, 3 * kSecond, Fault{Fault::Status::kDenied, "no"}},
      {camera, 4 * kSecond, Unchanged{}},
      {camera, 5 * kSecond, Removed{}},
  };
  Lines wanted;
  Recorder recorder(root);
  for (const Frame& frame : frames) {
    recorder.write(frame);
    wanted.push_back(describe(frame));
  }
  // A later run adds to it.
  Recorder later(root);
  later.write({std::make_shared<const Camera>(Camera{.id = "z"}), 6 * kSecond, Picture{"more"}});
  wanted.emplace_back("z 6 more");

  const auto path = root / kRecordedCatalog;
  const Catalog catalog = read_catalog(read_input(path, ""), {.location = path}, {});
  EXPECT(*catalog.entries.at(0).camera == *camera);
  EXPECT_EQ(replay(catalog.entries), wanted);
}

TEST(a_recording_leaves_a_foreign_catalogue_alone) {
  const auto root = test::scratch_folder();
  replace_file(root / kRecordedCatalog, "[]");
  EXPECT_ERROR(Recorder(root), "Choose another folder");
}

}  // namespace
}  // namespace ldv::camera
