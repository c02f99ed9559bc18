// How the consumer of a stream of deltas knows that it has missed none.
//
// Window and view streams are deltas, with a key frame (the whole state) on request. A key frame
// repeats what the deltas before it have said, so a consumer that is in step skips it, and one
// branch of a tee that asks for one does not disturb the others.
#pragma once

#include <cstdint>

namespace ldv {

struct BatchMark {
  std::uint64_t stream = 0;  // Changes when the producer starts afresh.
  std::uint64_t number = 0;  // Of deltas so far. Number 1 applies to the empty state.
  bool key = false;
};

// The producer's side.
class Sequencer {
 public:
  Sequencer() { restart(); }

  BatchMark delta() { return {stream_, ++number_, false}; }
  BatchMark key() const { return {stream_, number_, true}; }
  // Puts every consumer out of step, so that each takes the next batch as the whole state.
  void restart();

 private:
  std::uint64_t stream_ = 0;
  std::uint64_t number_ = 0;
};

// The consumer's side.
class Follower {
 public:
  enum class Action {
    kApply,    // The next delta.
    kReplace,  // Forget everything, and then apply it.
    kSkip,     // A key frame that says nothing new.
    kLost,     // A delta that does not fit: ignore it, and ask for a key frame.
  };

  Action follow(const BatchMark& mark);
  bool lost() const { return lost_; }

 private:
  BatchMark last_;
  bool lost_ = false;
};

}  // namespace ldv
