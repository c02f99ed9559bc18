// The two stages of Linear Road.
#pragma once

#include <memory>
#include <string>

#include "core/tally.h"
#include "view/readings.h"

namespace ldv::linear_road {

class Stage {
 public:
  virtual ~Stage() = default;
  virtual ReadingBatch answer(const ReadingBatch& batch) = 0;
};

// Keyed by expressway. Gives tolls, accident alerts and charges, and passes questions on.
std::unique_ptr<Stage> make_tolls(Tally& tally);

// Keyed by vehicle. Sums the charges, answers questions, and passes all else on. `history` is a
// file of VID, Day, XWay, Tolls, or empty. Throws if it cannot be read.
std::unique_ptr<Stage> make_accounts(const std::string& history, Tally& tally);

}  // namespace ldv::linear_road
