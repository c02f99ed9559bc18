// Writes the history of simulated cameras, with the fields that `ldv watch` stores, every 30 s.
// Each has two jams a day, with a picture of 30 kB.
//
// Usage: write-history DB CAMERAS UNIX_TIME DAYS RETENTION_DAYS
#include <cstdio>
#include <random>

#include "store/writer.h"

namespace {

using namespace ldv;

constexpr Time kInterval = 30 * kSecond;
constexpr int kPollsPerDay = 2880;

void add_poll(ReadingsBuilder& readings, int cameras, std::int64_t poll, std::minstd_rand& random) {
  const auto fraction = [&] { return static_cast<double>(random() % 10'000) / 10'000; };
  AttributesBuilder attributes;
  for (int camera = 0; camera < cameras; ++camera) {
    const std::string id = "camera-" + std::to_string(camera);
    const double value = fraction();
    const double usual = static_cast<double>(random() % 100'000'000) / 1e8;
    attributes.clear();
    attributes.add("topic", std::string_view("traffic"))
        .add("level", std::string_view(value < 0.5 ? "low" : "high"))
        .add("occupancy", fraction())
        .add("motion", Null())
        .add("status", std::string_view("ok"))
        .add("name", std::string_view("The road seen by " + id))
        .add("lat", 47 + camera / 1000.0)
        .add("lon", -122.3)
        .add("usual", usual)
        .add("excess", std::round((value - usual) * 1e8) / 1e8);
    const Time time = poll * kInterval + camera * kInterval / cameras;
    readings.add({id, poll, time, value, attributes.view()});
  }
}

void add_jams(store::Writer& writer, int cameras, std::int64_t poll) {
  constexpr int kPollsPerJam = kPollsPerDay / 2;
  for (int camera = static_cast<int>(poll % kPollsPerJam); camera < cameras;
       camera += kPollsPerJam) {
    const std::string id = "camera-" + std::to_string(camera);
    writer.add({std::to_string(poll) + '-' + std::to_string(camera), id, "The road seen by " + id,
                "up", "\xFF\xD8" + std::string(29'998, 'x'), (poll - 20 - camera % 100) * kInterval,
                poll * kInterval, false, 0.9});
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) return 2;
  store::Writer writer({.database = argv[1],
                        .mode = store::Mode::kAppend,
                        .retention = std::stod(argv[5]) * 86'400});
  const auto first = static_cast<int>(std::stoll(argv[3]) * kSecond / kInterval);
  const int end = first + std::stoi(argv[4]) * kPollsPerDay;
  ReadingsBuilder readings;
  std::minstd_rand random(first + 1);
  for (int poll = first; poll < end; ++poll) {
    add_poll(readings, std::stoi(argv[2]), poll, random);
    add_jams(writer, std::stoi(argv[2]), poll);
    writer.add(std::make_shared<const ReadingBatch>(readings.take()), 0);
    if (writer.held() >= 50'000) writer.flush(0);
  }
  writer.flush(0, true);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
