#include "tests/lib/vision/filmed_road.h"

#include <stdexcept>

namespace ldv::test {

std::shared_ptr<const camera::Camera> camera_called(const std::string& id) {
  return std::make_shared<const camera::Camera>(camera::Camera{.id = id});
}

FilmedRoad::FilmedRoad(std::uint64_t seed, double frames_per_second)
    : road(seed), step(from_seconds(1 / frames_per_second)) {}

vision::LumaPlane FilmedRoad::shoot() {
  vision::LumaPlane luma(320, 240);
  vision::LumaPlane chroma(160, 120);
  road.shoot({320, 240, {luma.row(0), chroma.row(0), chroma.row(0)}, {320, 160, 160}});
  road.advance(to_seconds(step));
  spoil(luma);
  return luma;
}

vision::Findings FilmedRoad::watch(double seconds, simulation::Traffic right,
                                   simulation::Traffic left) {
  road.set_traffic(right, left);
  vision::Findings found;
  for (const Time end = time + from_seconds(seconds); time < end; time += step) {
    const vision::LumaPlane frame = shoot();
    const auto read = [&] { return frame.view(); };
    stream.add(sensor, time, read, found);
  }
  return found;
}

vision::Findings FilmedRoad::finish() {
  vision::Findings found;
  stream.finish(sensor, found);
  return found;
}

std::string levels(const vision::Findings& found) {
  std::string letters;
  for (const vision::Finding& finding : found) letters += finding.measure ? finding.level[0] : '-';
  return letters;
}

vision::Measure measure_of(const vision::Finding& finding) {
  if (!finding.measure) throw std::runtime_error("there is no measure: " + finding.detail);
  return *finding.measure;
}

}  // namespace ldv::test
