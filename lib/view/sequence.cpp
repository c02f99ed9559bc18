#include "view/sequence.h"

#include <random>

namespace ldv {

void Sequencer::restart() {
  // Random, since each plugin has its own copy of this library and so could not share a counter.
  std::random_device random;
  stream_ = (std::uint64_t{random()} << 32) | random() | 1;
  number_ = 0;
}

Follower::Action Follower::follow(const BatchMark& mark) {
  const bool same_stream = mark.stream == last_.stream;
  Action action = Action::kLost;
  if (same_stream && mark.number == last_.number + (mark.key ? 0 : 1)) {
    action = mark.key ? Action::kSkip : Action::kApply;
  } else if (mark.key || mark.number == 1) {
    action = Action::kReplace;
  }
  lost_ = action == Action::kLost;
  if (!lost_) last_ = mark;
  return action;
}

}  // namespace ldv
