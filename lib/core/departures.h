// Cameras that have left their catalogue, and how long and how many of them are remembered.
#pragma once

#include <algorithm>
#include <list>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/time.h"

namespace ldv {

// There is room for as many as were ever present at once. So a catalogue that shrinks for a while
// loses nothing, and one whose ids keep changing costs at most twice what it should.
class Departures {
 public:
  static constexpr Time kLongGone = kHour * 24 * 30;
  static constexpr std::size_t kLeastRoom = 256;

  // `present` counts this one too. Returns the one that left first, if it has to give way.
  std::optional<std::string> add(const std::string& id, std::size_t present) {
    remove(id);
    places_.emplace(id, order_.insert(order_.end(), id));
    room_ = std::max(room_, present);
    if (size() <= room_) return std::nullopt;
    std::string first = order_.front();
    remove(first);
    return first;
  }
  // It is back, or has been dealt with.
  void remove(const std::string& id) {
    if (const auto found = places_.extract(id)) order_.erase(found.mapped());
  }
  bool contains(const std::string& id) const { return places_.contains(id); }
  std::size_t size() const { return order_.size(); }

 private:
  std::size_t room_ = kLeastRoom;
  std::list<std::string> order_;
  std::unordered_map<std::string, std::list<std::string>::iterator> places_;
};

}  // namespace ldv
