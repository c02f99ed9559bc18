#include "tests/elements/vision/film.h"

#include "elements/base/streams.h"

namespace ldv::test {

std::string film(int frames, const std::string& properties, const std::string& caps) {
  return "ldvroadsrc num-buffers=" + std::to_string(frames) + " " + properties + " ! video/x-raw," +
         caps + " ! ";
}

std::vector<Heard> readings_of(Pipeline& pipeline) {
  pipeline.request(GST_STATE_PLAYING);
  std::vector<Heard> readings;
  while (const auto buffer = pipeline.pull("out")) {
    const auto batch = gst::batch_of<ReadingBatch>(buffer.get());
    for (std::size_t i = 0; i < batch->size(); ++i) {
      const Reading reading = (*batch)[i];
      readings.push_back({std::string(reading.source), to_seconds(reading.time), reading.value,
                          to_text(reading.field("status")), to_text(reading.field("level"))});
    }
  }
  return readings;
}

std::vector<Heard> readings_of(const std::string& description) {
  Pipeline pipeline(description);
  return readings_of(pipeline);
}

std::vector<double> times_of(const std::vector<Heard>& readings) {
  std::vector<double> times;
  times.reserve(readings.size());
  for (const Heard& reading : readings) times.push_back(reading.time);
  return times;
}

}  // namespace ldv::test
