// Keeps on disk the messages that a receiver has not taken, so that a restart does not lose them.
#pragma once

#include "core/state_file.h"
#include "delivery/outbox.h"

namespace ldv::delivery {

// For the sender's thread. While the receiver keeps up, nothing is written. Messages that their
// maker keeps on disk are left out.
class Spool {
 public:
  // Adds to `outbox` what the file holds.
  Spool(StateFile file, Outbox& outbox);

  // Each saves `taken`, if there is one, and what waits behind it. The first may put that off, so
  // that a long queue does not keep the disk busy.
  void save_soon(const Message* taken);
  void save(const Message* taken);
  // Call when a message has been settled.
  void shrink();

 private:
  StateFile file_;
  Outbox& outbox_;
  bool holds_messages_ = false;
  std::uint64_t revision_ = 0;  // The outbox's, when it was saved.
  Time next_save_ = 0;
};

}  // namespace ldv::delivery
