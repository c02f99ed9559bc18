// Which replica answers for which keys, and the moving of keys without a wrong or missing answer.
//
// Input is kept as numbered rounds, and each replica works through them at its own pace. Keys only
// ever move to a fresh replica. It first replays the kept rounds with its output discarded, while
// the old ones go on answering, and takes over at the first round that none of them has begun.
#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>

#include "cluster/stage.h"

namespace ldv::cluster {

// Keys are hashed into this many slots, and move a slot at a time.
inline constexpr std::size_t kSlots = 4096;
using Slots = std::bitset<kSlots>;
using ReplicaId = unsigned;

struct KeyedBatch {
  // Readings without the field `key` are counted in `keyless`, and stay together.
  KeyedBatch(std::shared_ptr<const ReadingBatch> readings, const std::string& key);

  std::shared_ptr<const ReadingBatch> batch;
  std::vector<std::uint16_t> slots;
  std::size_t keyless = 0;
};

class KeyAssignment {
 public:
  struct Job {
    std::vector<std::shared_ptr<const KeyedBatch>> input;
    Slots slots;
    bool last = false;

    Batches readings() const;
  };
  struct Answer {
    std::vector<Batches> outputs;  // Of each replica that had any.
    Time arrival = kNoTime;
    bool last = false;
  };

  // Replicas 0 to `replicas` - 1 exist from the start.
  KeyAssignment(unsigned replicas, Time warm_up, std::size_t max_bytes);

  void add(std::shared_ptr<const KeyedBatch> input, Time arrival);
  void end();
  // Answers come in the order of the input.
  std::optional<Answer> take();

  // A replica has one job at a time.
  std::optional<Job> begin_job(ReplicaId id);
  void finish_job(ReplicaId id, Batches output);
  // Its state is lost. It replays, and goes on from the round that it had not answered.
  void restart(ReplicaId id);
  bool exists(ReplicaId id) const { return replicas_.contains(id); }

  // Each gives the fresh replica, and is for when no move is under way. grow() gives none if the
  // load cannot be split further.
  std::optional<ReplicaId> grow();
  ReplicaId merge(ReplicaId a, ReplicaId b);
  // Calls off the move to it, if it has not yet taken over.
  void abandon(ReplicaId id);
  bool is_moving() const;
  // Whether all of `warm_up` is at hand, which `max_bytes` may prevent.
  bool can_replay() const;

  // Those that answer for some keys.
  std::vector<ReplicaId> serving() const;
  // When the oldest input that has no answer yet arrived, or kNever.
  Time waiting_since() const;
  std::size_t waiting_readings() const { return waiting_readings_; }
  // No more may be added for now.
  bool is_full() const { return bytes_ > max_bytes_; }

 private:
  using Number = std::uint64_t;
  static constexpr Number kNoRound = std::numeric_limits<Number>::max();

  struct Round {
    std::vector<std::shared_ptr<const KeyedBatch>> input;
    Answer answer;
    Time latest = kNoTime;  // Of its readings' times.
    std::size_t readings = 0;
    std::size_t bytes = 0;
    bool begun = false;
  };
  struct Replica {
    Slots slots;
    Number next = 0;
    Number answers_from = 0;  // kNoRound while it warms up.
    Number loses_at = kNoRound;
    Slots loses;
    Number in_job = 0;  // Rounds.

    bool is_warming() const { return answers_from == kNoRound; }
    Number first_owed() const { return std::max(next, answers_from); }
  };

  Number end_number() const { return first_ + rounds_.size(); }
  Round& round(Number number) { return rounds_[number - first_]; }
  bool may_grow(const Round& round) const;
  ReplicaId add_fresh(const Slots& slots);
  void take_over_if_ready(Replica& fresh);
  std::vector<std::size_t> load_by_slot() const;
  void forget_old_rounds();

  Time warm_up_;
  std::size_t max_bytes_;
  std::deque<Round> rounds_;
  Number first_ = 0;
  Number unanswered_ = 0;
  std::size_t bytes_ = 0;
  std::size_t waiting_readings_ = 0;
  // How far the data has come: the earlier time of the last two rounds that were answered, so that
  // one source with a wrong clock cannot move it on.
  Time data_time_ = kNoTime;
  Time last_answered_ = kNoTime;
  Time cut_at_ = kNoTime;  // The newest data that was forgotten too soon.
  bool ended_ = false;
  std::map<ReplicaId, Replica> replicas_;
  ReplicaId next_id_ = 0;
};

}  // namespace ldv::cluster
