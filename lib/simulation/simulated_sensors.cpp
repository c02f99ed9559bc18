#include "simulation/simulated_sensors.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace ldv::simulation {
namespace {

constexpr float kWander = 0.02F;
constexpr float kNoise = 0.1F;

}  // namespace

SimulatedSensors::SimulatedSensors(const Spec& spec, Time start)
    : spec_(spec), start_(start), random_(spec.seed), sources_(spec.sources) {
  for (Source& source : sources_) source.level = uniform();
}

// From 0 to 1: the high bits of Knuth's linear congruential generator. The standard's distributions
// differ from one library to the next.
float SimulatedSensors::uniform() {
  random_ = random_ * 6364136223846793005U + 1442695040888963407U;
  return static_cast<float>(random_ >> 40) / (1 << 24);
}

Time SimulatedSensors::next_time() const {
  const double elapsed = static_cast<double>(made_) * kSecond / (spec_.rate * spec_.sources);
  return start_ + static_cast<Time>(std::min(elapsed, static_cast<double>(kMaxTime)));
}

SourceId SimulatedSensors::id_of(unsigned index, std::int64_t generation) {
  Source& source = sources_[index];
  if (std::exchange(source.generation, generation) != generation) {
    source.id = builder_.intern("sensor-" + std::to_string(generation * spec_.sources + index));
  }
  return source.id;
}

ReadingBatch SimulatedSensors::take(Time end) {
  for (Time time = next_time(); time < end && !builder_.full(); time = next_time()) {
    const auto index = static_cast<unsigned>(made_ % spec_.sources);
    const auto round = static_cast<std::int64_t>(made_++ / spec_.sources);
    // Sources are replaced one by one, not all at once.
    const double lives = spec_.lifetime == 0 ? 0
                                             : to_seconds(time - start_) / spec_.lifetime +
                                                   static_cast<double>(index) / spec_.sources;
    float& level = sources_[index].level;
    level = std::clamp(level + kWander * (uniform() - 0.5F), 0.0F, 1.0F);
    const double value = level * (1 - kNoise) + kNoise * uniform();
    builder_.add(id_of(index, static_cast<std::int64_t>(lives)),
                 {.seq = round + 1, .time = time, .value = std::round(value * 1e4) / 1e4});
  }
  ReadingBatch batch = builder_.take();
  if (batch.names != builder_.names()) {
    for (Source& source : sources_) source.generation = -1;
  }
  return batch;
}

}  // namespace ldv::simulation
