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
      for (std::size_t i = 0; i < in.instants.size(); ++i) {
        apply(in, i);
        now_ = in.instants[i].time;
        close_instant(out);
      }
    }
    if (pending_ && now_ != kNoTime) close_instant(out);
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

  // The next changes will be to an empty view, and replace the view so far.
  void restart() {
    sequencer_.restart();
    refresh();
  }
  // There are changes to write, even if the next batch has no instant.
  void refresh() { pending_ = true; }

 private:
  void close_instant(ViewBatch& out) {
    write_changes(out.changes);
    // Even when it is empty, the first instant says when the old view was replaced.
    if (std::exchange(pending_, false)) {
      out.instants.push_back({now_, out.changes.size()});
    } else {
      out.close_instant(now_);
    }
  }

  Follower follower_;
  Sequencer sequencer_;
  bool pending_ = false;
  Time now_ = kNoTime;
  Time until_ = kNoTime;
};

}  // namespace ldv
