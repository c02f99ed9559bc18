// Finding each camera's position among a catalogue's fields.
#pragma once

#include <optional>
#include <vector>

#include "camera/catalog/table.h"

namespace ldv::camera {

struct Position {
  double lat = 0;
  double lon = 0;
};

struct PositionColumns {
  enum class Unit { kDegrees, kMillionths, kMercator };

  // The same column if it holds both, as in "POINT (-122.3 47.6)". Null if there is no position.
  const Column* lat = nullptr;
  const Column* lon = nullptr;
  bool lon_first = false;  // In a column that holds both.
  Unit unit = Unit::kDegrees;
  bool guessed = false;                 // Nothing but their order tells which is which.
  std::vector<PositionColumns> spares;  // Other fields with the same places.

  // By the fields' names, or else, with `by_values`, by what the numbers are like.
  static PositionColumns find(const Table& table, bool by_values);
  static PositionColumns of(const Column& lat, const Column& lon);

  // Nothing for a missing or impossible one, and for 0, 0.
  std::optional<Position> at(std::size_t row) const;
  // The same, or else from a spare.
  std::optional<Position> in_any(std::size_t row) const;
};

}  // namespace ldv::camera
