// Learns which way traffic goes in each part of a view, and so finds its carriageways.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "core/archive.h"
#include "vision/image/luma.h"
#include "vision/tracking/perspective.h"
#include "vision/tracking/places.h"
#include "vision/tracking/tracker.h"

namespace ldv::vision {

// All the traffic that goes one way.
struct Stream {
  std::string_view name;  // up, down, left or right.
  Vector heading;         // Of length 1.
  // Both are on the motion grid, and 1 inside.
  LumaPlane road;         // Where it has been seen to go.
  LumaPlane side;         // All that is nearer to that than to another's.
  bool has_moved = true;  // If not, it is a queue that has stood from the start.
};

class DirectionMap {
 public:
  void learn(const Passage& passage);

  // The busiest first. One that has come to a stop, or is empty, stays for days.
  const std::vector<Stream>& streams() const { return streams_; }
  // By its heading, or by its place if it has not moved. Null if it goes another way than any.
  const Stream* stream_of(const Track& track) const;
  // The way that traffic has gone at that place, or zero.
  Vector heading_at(Vector place) const;

  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive);

 private:
  bool add_standstill(Vector heading, std::span<Vector, kMotionCells> cells) const;
  void find_streams();

  // The sum of the headings of the vehicles that have moved over each cell, times their seconds.
  std::array<Vector, kMotionCells> cells_{};
  std::array<float, kMotionCells> waiting_{};  // Recent seconds of a queue that has never moved.
  Perspective perspective_;
  std::vector<Stream> streams_;
};

}  // namespace ldv::vision
