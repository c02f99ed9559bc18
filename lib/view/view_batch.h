// A view is a table of rows, one per source. Its stream is the changes to that table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/shared_text.h"
#include "core/time.h"
#include "view/attributes.h"
#include "view/sequence.h"

namespace ldv {

// A small number that stands for a source, so that its state can be kept in an array. A source has
// one slot while it has a row. After that, another may have the slot from the next instant on.
using Slot = std::uint32_t;

struct Row {
  SharedText source;
  double value = 0;      // Always finite.
  Time stamp = kNoTime;  // Of the source's newest reading.
  Attributes attributes;

  bool operator==(const Row&) const = default;
};

// A row that entered or changed, or one that left (then only its `source` counts).
struct RowChange {
  Row row;
  Slot slot = 0;
  bool removed = false;
};

// At most one change per source in each instant, in no particular order. A key frame has one
// instant, which sets every row; it may have none if the view is empty.
struct ViewBatch {
  struct Instant {
    Time time = 0;
    std::size_t changes_end = 0;
  };

  BatchMark mark;
  // How far time has come: no later batch holds an earlier instant. A batch may carry only this.
  Time until = kNoTime;
  std::vector<Instant> instants;
  std::vector<RowChange> changes;

  std::span<const RowChange> changes_at(std::size_t instant) const {
    const std::size_t begin = instant == 0 ? 0 : instants[instant - 1].changes_end;
    return {changes.data() + begin, instants[instant].changes_end - begin};
  }

  // Makes an instant of the changes added since the last one, if there are any.
  void close_instant(Time time) {
    const std::size_t begin = instants.empty() ? 0 : instants.back().changes_end;
    if (changes.size() > begin) instants.push_back({time, changes.size()});
  }
};

}  // namespace ldv
