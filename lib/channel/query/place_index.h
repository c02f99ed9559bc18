// An R*-tree of places on the Earth.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "channel/query/functions.h"

namespace ldv::channel {

// It holds points in space, so that neither the poles nor the 180th meridian are special. Its
// searches err on the wide side: they may add a place that is a few millimetres too far.
class PlaceIndex {
 public:
  using Id = std::uint32_t;

  explicit PlaceIndex(std::span<const std::pair<Place, Id>> places);
  ~PlaceIndex();

  void add_within(Place centre, double km, std::vector<Id>& ids) const;
  // At least the `count` nearest of those within `km`, and each place that is left out is clearly
  // farther than all that are added. Returns whether any that is within `km` was left out.
  bool add_nearest(Place centre, double km, std::size_t count, std::vector<Id>& ids) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace ldv::channel
