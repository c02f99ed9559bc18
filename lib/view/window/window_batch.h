// A window's stream: its log, and where the cursors stood in it at each instant.
#pragma once

#include <memory>
#include <vector>

#include "view/sequence.h"
#include "view/window/window_log.h"

namespace ldv {

// expired <= lapsed <= arrived. The window holds [expired, arrived). A source's newest reading is
// current if it is not before `lapsed`, and the source is gone if it is before `expired`.
struct Cursors {
  Position expired = 0;
  Position lapsed = 0;
  Position arrived = 0;
};

// A key frame has one instant, with every source and chunk, or none if time has not begun.
struct WindowBatch {
  struct Instant {
    Time time = 0;
    Cursors cursors;
    std::uint32_t births_end = 0;
    std::uint32_t chunks_end = 0;
  };
  // A source takes a slot, and keeps it until the instant at which it is gone.
  struct Birth {
    Slot slot = 0;
    SharedText source;
  };

  BatchMark mark;
  Time until = kNoTime;  // As in a ViewBatch.
  std::vector<Instant> instants;
  std::vector<Birth> births;
  // Each chunk is sent once, with the first instant that reaches into it.
  std::vector<std::shared_ptr<const Chunk>> chunks;

  bool adds_sources_or_chunks(std::size_t instant) const {
    return instant == 0 || instants[instant].births_end != instants[instant - 1].births_end ||
           instants[instant].chunks_end != instants[instant - 1].chunks_end;
  }
};

}  // namespace ldv
