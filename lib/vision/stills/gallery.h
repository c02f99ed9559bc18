// A camera's memory of its presets, in bounded space: a few looks, shared among them by need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/archive.h"
#include "vision/stills/look.h"
#include "vision/stills/pose.h"
#include "vision/stills/road_map.h"

namespace ldv::vision {

// What the camera sees from one position. Its looks and its road are lined up with its first
// picture.
struct CameraPreset {
  std::vector<Look> looks;  // Oldest first.
  RoadMap road;
  Pose pose;                    // Of its newest picture.
  std::uint64_t pictures = 0;   // How many it has had.
  std::uint64_t last_seen = 0;  // The camera's count of pictures at its newest.
  bool home = false;            // The zones and the mask were drawn on it.
};

class Gallery {
 public:
  static constexpr std::size_t kMaxLooks = 8;

  // Finds the preset that a picture shows, or starts one, and notes the picture's pose in it.
  // The reference holds until the next call.
  // A picture that matches none and is `full_of_vehicles` may only be hiding the current one. It is
  // placed there but not admitted, so a real turn is noticed once the traffic thins.
  CameraPreset& place(const Look& picture, bool full_of_vehicles);
  // Adds the picture just placed, lined up, to its preset. Looks that are alike merge to make room.
  void admit(const Look& picture);

  // The preset last placed, if any.
  const CameraPreset* current() const { return presets_.empty() ? nullptr : &presets_.front(); }
  // Whether the picture last placed showed another preset than the one before it.
  bool has_turned() const { return turned_; }

  // Whether it matched no preset, and was placed in the current one for being full of vehicles.
  bool is_hidden() const { return hidden_; }

  // Makes the next preset that is placed the home preset.
  void forget_home();

  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive);

 private:
  std::optional<std::size_t> find_preset(const Look& picture);
  void forget_passing_presets();
  void forget_oldest_preset();
  void choose_home();
  std::size_t look_count() const;
  bool merge_closest_looks();
  unsigned rounding() const { return static_cast<unsigned>(pictures_ * 157 % 256); }

  std::vector<CameraPreset> presets_;  // The one seen last comes first.
  std::uint64_t pictures_ = 0;
  bool turned_ = false;
  bool hidden_ = false;
};

}  // namespace ldv::vision
