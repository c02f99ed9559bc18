// What a connection needs to run users' SQL: create_point and spatial_distance.
#pragma once

#include <optional>

#include "store/database.h"

struct sqlite3_value;

namespace ldv::channel {

struct Place {
  double latitude = 0;
  double longitude = 0;
};

// Nothing unless both are numbers, in degrees. Our functions give NULL for such a place.
std::optional<Place> place_of(sqlite3_value* latitude, sqlite3_value* longitude);

// Also stops SQLite from taking an unknown name in double quotes for text; resolve() does that.
void add_functions(store::Database& database);

}  // namespace ldv::channel
