// History as the mean, minimum and maximum of each source and period.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "store/snapshot.h"

namespace ldv::store {

struct Summary {
  Time time = 0;
  std::int64_t readings = 0;
  std::int64_t count = 0;  // Of those that have a value.
  double sum = 0;
  double min = HUGE_VAL;
  double max = -HUGE_VAL;

  void add(const Summary& other);
  // Not finite without a value, as `min` and `max`.
  double mean() const { return count > 0 ? sum / static_cast<double>(count) : HUGE_VAL; }
};

struct SummarySpec : Selection {
  Time every = 0;  // With 0, each reading stands for itself.
  format::TimeReader zone;
  std::string field = "value";
  std::size_t most_rows = -1;  // Beyond these in all, it throws.
};

struct SourceSummaries {
  std::int64_t id = 0;
  std::string source;
  std::vector<Summary> periods;  // In time order, and never empty.
};

// Sources come in the order of their names.
void summarise(Snapshot& snapshot, const SummarySpec& spec,
               const std::function<void(SourceSummaries)>& take);

}  // namespace ldv::store
