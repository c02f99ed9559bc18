// A camera's own settings, as a catalogue or the user's overrides give them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "camera/catalog/table.h"
#include "camera/frame.h"

namespace ldv::camera {

struct Tuning {
  std::optional<bool> enabled;
  std::string name;
  std::string zones;
  std::string distances;
  std::string mask;
  std::optional<double> clear_at;
  std::optional<double> jam_at;
  std::optional<Time> mute_until;
  std::map<std::string, std::string> remarks;  // By column: what else its row of a table holds.

  // Takes one setting by its name. A mask's path is relative to the file `base`. Throws a
  // message such as `has clear-at "x", which is no number`, and returns one like it if it had
  // to guess.
  std::string set(std::string_view setting, const Cell& cell, const std::string& base);
  // Changes only what is set here.
  void apply(Camera& camera) const;
};

// Why its clear-at and jam-at make no scale, with 0 and 1 for one that is unset. Empty if they do.
std::string scale_fault(const Camera& camera);

// By camera id.
using Overrides = std::map<std::string, Tuning>;

using Warn = std::function<void(const std::string&)>;

// JSON or CSV. Throws for anything that it does not understand, but a table's other columns.
Overrides read_overrides(std::string_view bytes, const std::string& path, const Warn& warn = {});

}  // namespace ldv::camera
