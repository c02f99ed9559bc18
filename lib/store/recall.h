// Stored readings as readings again.
#pragma once

#include <vector>

#include "store/snapshot.h"
#include "view/readings.h"

namespace ldv::store {

// In time order, in batches that each span at most `step`. Only the newest `most` are given. They
// have no seq, since their sources may count from the start again.
std::vector<ReadingBatch> recall(Snapshot& snapshot, const Selection& selection, Time step,
                                 std::int64_t most);

}  // namespace ldv::store
