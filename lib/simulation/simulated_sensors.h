// Made-up readings, for trying pipelines and for measuring them.
#pragma once

#include <cstdint>
#include <vector>

#include "view/readings.h"

namespace ldv::simulation {

// Sources take turns, evenly spread over the period. Each has a level of its own that wanders
// between 0 and 1, and reports it with noise. The same seed gives the same readings everywhere.
class SimulatedSensors {
 public:
  struct Spec {
    unsigned sources = 100;
    double rate = 1;      // Readings a second from each source.
    double lifetime = 0;  // Seconds after which a source is replaced by a new one; 0 for never.
    unsigned seed = 0;
  };

  // Times count from `start`.
  SimulatedSensors(const Spec& spec, Time start);

  Time next_time() const;
  // The readings before `end`, up to a good size for a batch.
  ReadingBatch take(Time end);

 private:
  struct Source {
    float level = 0;
    SourceId id = 0;
    std::int64_t generation = -1;  // That `id` was interned for.
  };

  float uniform();
  SourceId id_of(unsigned index, std::int64_t generation);

  Spec spec_;
  Time start_;
  std::uint64_t random_;
  std::uint64_t made_ = 0;
  std::vector<Source> sources_;
  ReadingsBuilder builder_;
};

}  // namespace ldv::simulation
