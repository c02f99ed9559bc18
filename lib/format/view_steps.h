// Turns a view stream into the numbered steps that are written as bytes.
#pragma once

#include <optional>
#include <vector>

#include "format/view_step.h"

namespace ldv::format {

// It keeps a copy of the view, so that it can repeat the whole of it.
class ViewSteps {
 public:
  // A step is a key if it is the first in `key_interval` of the view's own time. 0 means never.
  explicit ViewSteps(Time key_interval = 0) : key_interval_(key_interval) {}

  // Rows are ordered as in a notification. Nothing comes of a batch after a gap, until a key frame.
  std::vector<ViewStep> follow(const ViewBatch& batch);
  bool lost() const { return follower_.lost(); }
  // How far time has come, if that is past the last step and has not been returned before.
  std::optional<Time> take_progress();
  // The whole view as a step of its own, if there has been a step before and none was missed.
  std::optional<ViewStep> repeat();

 private:
  ViewStep make_step(Time time, std::span<const RowChange> changes, bool replace);
  void fill(ViewStep& step);

  Time key_interval_;
  Follower follower_;
  std::vector<Row> rows_;  // By slot. One with no source is unused.
  std::uint64_t seq_ = 0;
  Time until_ = kNoTime;
  Time written_until_ = kNoTime;
  Time next_key_ = kNoTime;
};

}  // namespace ldv::format
