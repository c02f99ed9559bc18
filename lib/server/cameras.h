// The newest picture of each camera, and the road that was found in it.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "camera/frame.h"
#include "server/sources.h"

namespace ldv::server {

// A coarse grid over a camera's view, in rows, from 0 to 255 where it is surely road.
struct Road {
  std::string camera;
  int width = 0;
  std::string cells;
  std::string carriageways;  // Those that were found, written as zones are.
};

class Cameras {
 public:
  struct Camera {
    std::string zones;
    std::string distances;
    Road road;
    std::variant<std::monostate, camera::Picture, camera::VideoFrame> picture;
    Time picture_time = kNoTime;  // kNoTime if there is none.
  };
  struct File {
    const char* type;
    std::string bytes;
  };

  // Past `max_bytes`, the oldest pictures go.
  Cameras(std::size_t max_bytes, Tally& tally) : max_bytes_(max_bytes), tally_(tally) {}

  // Tells `sources` of cameras that have gone or have other zones. `correction` takes the frame's
  // time to the wall clock.
  void add(const camera::Frame& frame, Time correction, Sources& sources);
  void add(Road road);

  // Null if it is unknown.
  const Camera* find(std::string_view id) const;
  // As it came, or a frame of a video as a PNG.
  std::optional<File> picture(std::string_view id) const;
  std::size_t bytes() const { return bytes_; }

 private:
  struct Entry : Camera {
    std::size_t bytes = 0;
    std::list<Entry*>::iterator place;  // In `by_age_`, if it has a picture.
  };

  void keep_picture(Entry& entry, const camera::Frame& frame, Time time);
  void drop_picture(Entry& entry);

  std::size_t max_bytes_;
  Tally& tally_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::list<Entry*> by_age_;
  std::size_t bytes_ = 0;
};

}  // namespace ldv::server
