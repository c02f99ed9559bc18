// The last good version of a catalogue: what a new one is held against, and what outlasts a
// restart.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "camera/catalog/catalog.h"

namespace ldv::camera {

struct LastGood {
  std::string text;
  std::vector<Entry> entries;  // Those that were chosen from it.

  // Whether a new version, from which `chosen` were taken, is a table that ends in mid-line.
  bool shows_cut(std::string_view new_text, const std::vector<Entry>& chosen) const;
};

// The bytes hold the cameras' passwords.
std::string save_last_good(const LastGood& list, const std::string& location,
                           const CatalogOptions& options);
// Nothing if it is of another catalogue, or was read with other options. Throws if it is damaged.
std::optional<LastGood> load_last_good(std::string_view bytes, const std::string& location,
                                       const CatalogOptions& options);

}  // namespace ldv::camera
