// One running copy of a keyed pipeline.
#pragma once

#include <memory>
#include <vector>

#include "view/readings.h"

namespace ldv::cluster {

using Batches = std::vector<std::shared_ptr<const ReadingBatch>>;

class Stage {
 public:
  virtual ~Stage() = default;
  // All that it gives for these readings. With `last`, its stream ends. An Outage means that this
  // copy is lost.
  virtual Batches process(const Batches& input, bool last) = 0;
};

}  // namespace ldv::cluster
