// What a client is told of a view, and when.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "view/client_copy.h"

namespace ldv {

// The order in which rows are shown: highest value first, then by source.
bool ranks_before(const Row& a, const Row& b);

struct Notification {
  Time time = 0;
  std::uint64_t seq = 0;
  std::vector<Row> set;             // In rank order.
  std::vector<SharedText> removed;  // By source.
};

class Notifier {
 public:
  struct Spec {
    Tolerance tolerance;
    Time min_interval = 0;
    Time heartbeat = 0;  // 0 for none.
  };
  // It may call client_rows(), and nothing else.
  using Send = std::function<void(const Notification&)>;

  Notifier(Spec spec, Send send);

  // A tighter tolerance is met at the next instant or call to advance().
  void change(Spec spec);

  // False if the batch does not follow the last one: upstream must then be asked for a key frame.
  bool process(const ViewBatch& batch);
  // For live streams: sends whatever is due up to and including `time`.
  void advance(Time time);
  // When advance() will next have something to send, or kNever.
  Time next_due() const;
  // Sends the changes that `min_interval` is holding back.
  void finish();
  // Lets time start again, as after a seek. The client keeps its copy.
  void rewind() { now_ = last_changes_ = silent_since_ = kNoTime; }

  // kNoTime until time has begun.
  Time now() const { return now_; }
  const Spec& spec() const { return spec_; }
  // Both in rank order.
  std::vector<Row> view_rows() const;
  std::vector<Row> client_rows() const;

 private:
  void move_to(Time time);
  Time changes_due() const;
  void send_changes(Time time);
  void send(Time time);

  Spec spec_;
  Send send_;
  Follower follower_;
  ClientCopy copy_;
  Time now_ = kNoTime;
  Time last_changes_ = kNoTime;  // When changes were last sent.
  Time silent_since_ = kNoTime;
  std::vector<RowChange> changes_;
  Notification notification_;
};

}  // namespace ldv
