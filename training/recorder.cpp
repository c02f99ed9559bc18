// Runs the sensor for training/terms.py, and notes the terms of each score that it asks for.
#include <algorithm>
#include <cmath>

#include "vision/sensor/sensor_input.h"

namespace ldv::vision {
namespace {

constexpr std::size_t kMostTerms = std::ranges::max(kTermCounts);

// For one picture. Terms that were not asked for stay NaN.
struct Record {
  std::array<std::array<float, kMostTerms>, kTermCounts.size()> terms;
};

class Recorder : public Model {
 public:
  using Model::Model;

  double score(ScoreKind kind, std::span<const float> terms) const override {
    // The whole view is scored before its carriageways.
    auto& noted = record->terms.at(static_cast<std::size_t>(kind));
    if (std::isnan(noted[0])) std::ranges::copy(terms, noted.begin());
    return 0;
  }

  Record* record = nullptr;
};

}  // namespace

extern "C" const std::size_t* term_counts() { return kTermCounts.data(); }

// The pictures are of one camera, on the fine grid, and `step` seconds apart. `usable` tells for
// each whether it gave a reading with a value.
extern "C" void record_terms(const char* model, std::size_t model_size,
                             const std::uint8_t* pictures, std::size_t count, double step,
                             Record* records, bool* usable) {
  const auto recorder = std::make_shared<Recorder>(std::string_view(model, model_size));
  Sensor sensor(std::make_shared<const camera::Camera>(), recorder);
  PictureStream stream(from_seconds(step));
  for (std::size_t i = 0; i < count; ++i) {
    recorder->record = &records[i];
    const LumaView picture{pictures + i * kFineWidth * kFineHeight, kFineWidth, kFineHeight,
                           kFineWidth};
    Findings found;
    const auto read = [&] { return picture; };
    stream.add(sensor, from_seconds(static_cast<double>(i) * step), read, found);
    if (i + 1 == count) stream.finish(sensor, found);
    usable[i] = !found.empty() && found.back().measure;
  }
}

}  // namespace ldv::vision
