// Finding each camera's id and name among a catalogue's fields, and making an id where there is
// none.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "camera/catalog/table.h"

namespace ldv::camera {

// Each is null if no column will do. Only `rows` are cameras. With `by_values`, a column whose name
// says nothing may be taken.
const Column* find_id_column(const Table& table, std::span<const std::size_t> rows, bool by_values);
const Column* find_name_column(const Table& table, bool by_values, bool only_inherited = false);
// The names of the sites, if `names` only tells apart the views of one site, as "North" does.
const Column* find_site_column(const Table& table, const Column& names);
std::string name_at_site(const std::string& site, const std::string& view);

struct Identity {
  std::string given;     // The catalogue's id for it, if any.
  std::string location;  // A URL or a path.
  std::string name;
  std::string place;  // Its position, as text.
};

// Unique ids that hold no secret, and do not depend on the order of the cameras.
std::vector<std::string> unique_ids(std::vector<Identity> cameras);

// For a camera that is known only by its address.
std::string id_of_location(const std::string& location);

}  // namespace ldv::camera
