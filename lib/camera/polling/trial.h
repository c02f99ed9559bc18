// Finds out which of a catalogue's fields holds the cameras' pictures, by trying a few of each.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "camera/catalog/catalog.h"

namespace ldv::camera {

struct FieldTrial {
  enum class Outcome { kFails, kSamePicture, kVideo, kChangingPicture };  // Worst first.

  std::string field;
  Outcome outcome = Outcome::kFails;
  std::string detail;  // Of a failure.
};

struct TrialTools {
  using Report = std::function<void(const Entry&, const Frame::Content&)>;

  std::function<void(const std::vector<Entry>&, const Report&)> poll_once;  // As survey() does.
  std::function<void(Time)> wait;
};

// Polls the stills again after pauses that double, until one changes or they add up to `patience`.
// The results are in the order of the fields.
std::vector<FieldTrial> try_fields(const UrlChoice& choice, Time patience, const TrialTools& tools);

}  // namespace ldv::camera
