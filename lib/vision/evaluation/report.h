// What an evaluation tells its user: confusion tables, a better scale, and the worst mistakes.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "vision/evaluation/outcomes.h"

namespace ldv::vision {

// A line with the title and the count of those that are right, then a row for each label that
// occurs and a column for each level.
std::string confusion_table(std::string_view title, std::span<const Outcome> outcomes);

struct Scale {
  double clear_at = 0;
  double jam_at = 1;
  std::size_t right = 0;  // How many of the outcomes it puts on their level.
};

// For the outcomes of one camera. There is none unless both its clear and its congested pictures
// are labelled, and a scale does clearly better than the camera's own.
std::optional<Scale> suggest_scale(std::span<const Outcome> outcomes);

// A PNG of the pictures whose values lie furthest from their labels, or nothing if all are right.
std::optional<std::string> sheet_of_mistakes(std::span<const Outcome> outcomes);

}  // namespace ldv::vision
