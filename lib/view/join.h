// Two views matched by source.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "view/view_writer.h"

namespace ldv {

class Join {
 public:
  enum Side { kLeft, kRight };
  enum class Op { kDifference, kRatio, kLeftValue };
  enum class Mode { kInner, kOuter };

  Join(Op op, Mode mode) : op_(op), mode_(mode) {}

  // False if the batch does not follow the last one: that side must then be asked for a key frame.
  bool add(Side side, std::shared_ptr<const ViewBatch> batch);
  // Its rows stay as they are.
  void end(Side side) { sides_[side].until = kNever; }
  // Forgets that side, whose time may go back. The output starts again, with a key frame.
  void restart(Side side);
  // How many batches of that side wait for the other side to catch up.
  std::size_t waiting(Side side) const { return sides_[side].queue.size(); }

  // Recordings are joined in time order: an instant waits until both sides have passed it. With
  // `live`, nothing waits.
  ViewBatch take(bool live);
  // Call it straight after take().
  ViewBatch key() const { return writer_.key(); }

 private:
  struct Queued {
    std::shared_ptr<const ViewBatch> batch;
    bool replaces = false;
    std::size_t next = 0;

    Time time() const;
  };
  struct Input {
    Follower follower;
    std::deque<Queued> queue;
    Time until = kNoTime;
  };
  using Pair = std::array<std::optional<Row>, 2>;

  Time next_time(Side side) const;
  void apply_next(Side side);
  void write_all();
  void put(Side side, const SharedText& source, std::optional<Row> row);
  std::optional<Row> joined(const Pair& pair) const;

  Op op_;
  Mode mode_;
  std::array<Input, 2> sides_;
  std::map<std::string, Pair, std::less<>> pairs_;
  Time latest_ = kNoTime;  // That either side has reached.
  ViewWriter writer_;
  bool restarted_ = false;  // The writer has yet to hear of `pairs_`.
};

}  // namespace ldv
