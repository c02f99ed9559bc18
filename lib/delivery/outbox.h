// A backlog between the thread that makes messages and the one that sends them.
#pragma once

#include <optional>
#include <vector>

#include "core/blocking_queue.h"
#include "delivery/backlog.h"

namespace ldv::delivery {

// Its waits are in real time, not the pipeline's: it is a network that is waited for.
class Outbox {
 public:
  enum class Wait { kDone, kInterrupted, kStalled };

  Outbox(std::size_t limit, Tally& tally) : queue_(State{Backlog(limit, tally)}), tally_(tally) {}

  // The maker's side. A wait is stalled when nothing has been settled for `patience`, or after
  // `longest`.
  void add(Message message);
  Wait wait_for_room(Time patience);
  Wait wait_until_settled(Time patience, Time longest = kNever);
  void set_interrupted(bool interrupted) { queue_.set_interrupted(interrupted); }
  std::size_t unsettled() const;
  // Why the last attempt failed. Empty if it did not.
  std::string trouble() const;

  // The sender's side. Each message taken is to be settled: delivered, or given up.
  std::optional<Message> take();
  // Nothing once it is closed.
  std::optional<Message> wait_and_take();
  void settle(const Message& message);
  // Those not yet taken, and a number that changes whenever a message is added or settled.
  std::vector<Message> waiting() const;
  std::uint64_t revision() const;
  // Warns once for each `cause`.
  void report(Counter cause, const std::string& trouble);
  // False if it was closed meanwhile.
  bool pause(Time duration);
  void close() { queue_.lock()->closed = true; }

 private:
  struct State {
    Backlog backlog;
    std::size_t taken = 0;
    std::uint64_t added = 0;
    std::uint64_t settled = 0;
    std::string trouble;
    bool closed = false;

    std::size_t unsettled() const { return backlog.size() + taken; }
    Message take() { return ++taken, backlog.take(); }
  };

  Wait wait(Time patience, Time longest, bool (*is_done)(const State&));

  BlockingQueue<State> queue_;
  Tally& tally_;
};

}  // namespace ldv::delivery
