// HLS playlists, as far as taking a sample needs them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace ldv::camera {

struct Segment {
  std::string uri;
  std::string range;  // "first-last", or empty for all of it.
  std::int64_t number = 0;
  Time duration = 0;
  std::string key_uri;  // Set if it is encrypted with AES-128.
  std::string iv;       // 16 bytes.
};

struct Playlist {
  // Of a playlist of playlists: the smallest picture that is still good enough.
  std::string variant;
  // Those since the last discontinuity or gap, and the header that they need, if any.
  std::vector<Segment> segments;
  std::optional<Segment> header;
  // It counts from the start, or has gaps where video is yet to be: a server that makes a stream
  // on demand has only just begun.
  bool is_starting = false;
  bool has_ended = false;

  // Throws CameraError. If it holds only gaps, it has no segments.
  static Playlist parse(std::string_view text);

  // The newest segments after number `seen`, as few as last `wanted`. None if more must come first.
  std::span<const Segment> newest(std::optional<std::int64_t> seen, Time wanted) const;
  // All after number `seen`, or else the last one. There must be one.
  std::span<const Segment> since(std::optional<std::int64_t> seen) const;
};

// Throws CameraError if the key does not fit, which only the whole of a segment can show.
std::string decrypt(std::string_view bytes, std::string_view key, std::string_view iv,
                    bool is_whole = true);

}  // namespace ldv::camera
