// What the stages that give a view have in common: staying in step, starting afresh, key frames.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "view/view_batch.h"

namespace ldv {

// `Input` is a WindowBatch or a ViewBatch.
template <typename Input>
class ViewStage {
 public:
  virtual ~ViewStage() = default;

  // Nothing if the batch does not follow the last one: upstream must then be asked for a key frame.
  std::optional<ViewBatch> process(const Input& in) {
    const Follower::Action action = follower_.follow(in.mark);
    if (action == Follower::Action::kLost) return std::nullopt;
    if (action == Follower::Action::kReplace) {
      forget();
      now_ = kNoTime;
      restart();
    }

    ViewBatch out{.until = in.until};
    if (action == Follower::Action::kSkip) {
      if (!in.instants.empty()) now_ = std::max(now_, in.instants[0].time);
    } else {
      out.instants.reserve(in.instants.size());
      out.changes.reserve(in.instants.size());
      std::size_t first = 0;
      if (pending_ && !in.instants.empty()) {
        apply(in, first++);
        now_ = in.instants[0].time;
        close_pending(out);
      }
      follow(in, first, out);
      if (!in.instants.empty()) now_ = in.instants.back().time;
    }
    if (pending_ && now_ != kNoTime) close_pending(out);
    pending_ = false;
    until_ = in.until;
    out.mark = sequencer_.delta();
    return out;
  }

  // The whole view, as of the last batch.
  ViewBatch key() {
    ViewBatch key{.mark = sequencer_.key(), .until = until_};
    if (now_ == kNoTime) return key;
    write_all(key.changes);
    key.instants.push_back({now_, key.changes.size()});
    return key;
  }

 protected:
  // Forgets all input so far.
  virtual void forget() = 0;
  // Takes in one instant of the batch.
  virtual void apply(const Input& in, std::size_t instant) = 0;
  // Adds the changes to the view since the last call.
  virtual void write_changes(std::vector<RowChange>& out) = 0;
  virtual void write_all(std::vector<RowChange>& out) = 0;
  // Takes in the instants from `first` on, and adds those at which the view changes. With step=0
  // there is one for each reading, so a stage may do the same with fewer calls.
  virtual void follow(const Input& in, std::size_t first, ViewBatch& out) {
    for (std::size_t i = first; i < in.instants.size(); ++i) {
      apply(in, i);
      write_changes(out.changes);
      out.close_instant(in.instants[i].time);
    }
  }

  // The next changes will be to an empty view, and replace the view so far.
  void restart() {
    sequencer_.restart();
    refresh();
  }
  // There are changes to write, even if the next batch has no instant.
  void refresh() { pending_ = true; }

 private:
  // Even when it is empty, the first instant says when the old view was replaced.
  void close_pending(ViewBatch& out) {
    write_changes(out.changes);
    out.instants.push_back({now_, out.changes.size()});
    pending_ = false;
  }

  Follower follower_;
  Sequencer sequencer_;
  bool pending_ = false;
  Time now_ = kNoTime;
  Time until_ = kNoTime;
};

}  // namespace ldv
