// How each source has fared over some days: its congestion, its jams, and how much it worked.
#pragma once

#include <string>
#include <vector>

#include "store/snapshot.h"

namespace ldv::store {

struct Place {
  std::string source;
  std::string name;
  double mean = 0;  // Not finite if it gave no value.
  std::int64_t jams = 0;
  Time jammed = 0;  // Within the selection's time.
  // The share of the time in which it gave values, from its first reading in the selection to the
  // last of any source. A silence of over an hour counts against it.
  double uptime = 0;
};

// Those that were jammed for longest come first, and then those with the highest mean.
std::vector<Place> report(Snapshot& snapshot, const Selection& selection);

}  // namespace ldv::store
