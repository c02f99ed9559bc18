// A backlog between the thread that makes messages and the one that sends them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "delivery/backlog.h"

namespace ldv::delivery {

// Its waits are in real time, not the pipeline's: it is a network that is waited for.
class Outbox {
 public:
  enum class Wait { kDone, kInterrupted, kStalled };

  Outbox(std::size_t limit, Tally& tally) : backlog_(limit, tally), tally_(tally) {}

  // The maker's side. A wait is stalled when nothing has been settled for `patience`, or after
  // `longest`.
  void add(Message message);
  Wait wait_for_room(Time patience);
  Wait wait_until_settled(Time patience, Time longest = kNever);
  void set_interrupted(bool interrupted);
  std::size_t unsettled() const;
  // Why the last attempt failed. Empty if it did not.
  std::string trouble() const;

  // The sender's side. Each message taken is to be settled: delivered, or given up.
  std::optional<Message> take();
  // Nothing once it is closed.
  std::optional<Message> wait_and_take();
  void settle();
  // Those not yet taken, and a number that changes whenever a message is added or settled.
  std::vector<Message> waiting() const;
  std::uint64_t revision() const;
  // Warns once for each `cause`.
  void report(Counter cause, const std::string& trouble);
  // False if it was closed meanwhile.
  bool pause(Time duration);
  void close();

 private:
  template <typename Done>
  Wait wait(Time patience, Time longest, Done done);
  Message take_locked();

  mutable std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  Backlog backlog_;
  Tally& tally_;
  std::size_t taken_ = 0;
  std::uint64_t added_ = 0;
  std::uint64_t settled_ = 0;
  std::string trouble_;
  bool interrupted_ = false;
  bool closed_ = false;
};

// The pauses between attempts: they double from a quarter of a second to ten.
class Backoff {
 public:
  Time next() { return std::exchange(pause_, std::min(2 * pause_, kLongest)); }

 private:
  static constexpr Time kLongest = 10 * kSecond;
  Time pause_ = kSecond / 4;
};

}  // namespace ldv::delivery
