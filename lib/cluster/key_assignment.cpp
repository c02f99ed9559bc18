#include "cluster/key_assignment.h"

#include <algorithm>
#include <utility>

#include "cluster/keys.h"

namespace ldv::cluster {
namespace {

constexpr std::size_t kReadingsToJudgeLoad = 1 << 20;
constexpr std::size_t kReadingsInAJob = 4 * ReadingsBuilder::kGoodSize;

std::uint16_t slot_of(const Value& key) {
  // So that the number 7 and the text "7" are one key.
  const auto* text = std::get_if<std::string_view>(&key);
  return (text != nullptr ? hash_of(*text) : hash_of(to_text(key))) % kSlots;
}

}  // namespace

KeyedBatch::KeyedBatch(std::shared_ptr<const ReadingBatch> readings, const std::string& key)
    : batch(std::move(readings)), slots(batch->size()) {
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Value value = (*batch)[i].field(key);
    keyless += std::holds_alternative<Null>(value) ? 1 : 0;
    slots[i] = slot_of(value);
  }
}

Batches KeyAssignment::Job::readings() const {
  Batches batches;
  for (const auto& keyed : input) {
    const auto is_ours = [&](std::size_t i) { return slots[keyed->slots[i]]; };
    auto batch = slots.all() ? keyed->batch
                             : std::make_shared<const ReadingBatch>(select(*keyed->batch, is_ours));
    if (batch->size() > 0) batches.push_back(std::move(batch));
  }
  return batches;
}

KeyAssignment::KeyAssignment(unsigned replicas, Time warm_up, std::size_t max_bytes)
    : warm_up_(warm_up), max_bytes_(max_bytes), next_id_(replicas) {
  for (std::size_t slot = 0; slot < kSlots; ++slot) replicas_[slot % replicas].slots.set(slot);
}

void KeyAssignment::add(std::shared_ptr<const KeyedBatch> input, Time arrival) {
  const ReadingBatch& batch = *input->batch;
  if (batch.size() == 0) return;
  if (rounds_.empty() || !may_grow(rounds_.back())) {
    rounds_.push_back({.answer = {.arrival = arrival}});
  }
  Round& newest = rounds_.back();
  const Time latest = std::ranges::max(batch.times);
  newest.latest = std::max(newest.latest, latest != kNoTime ? latest : arrival);
  newest.readings += batch.size();
  waiting_readings_ += batch.size();
  const std::size_t bytes = sizeof(Round) + bytes_of(batch);
  newest.bytes += bytes;
  bytes_ += bytes;
  newest.input.push_back(std::move(input));
  forget_old_rounds();
}

// Small batches that have to wait anyway become one round.
bool KeyAssignment::may_grow(const Round& round) const {
  return !ended_ && &round == &rounds_.back() && !round.begun && round.readings < kReadingsInAJob;
}

void KeyAssignment::end() {
  ended_ = true;
  std::erase_if(replicas_, [](const auto& entry) { return entry.second.is_warming(); });
  rounds_.push_back({.answer = {.last = true}, .latest = kNever});
}

std::optional<KeyAssignment::Answer> KeyAssignment::take() {
  const auto owes = [&](const auto& entry) { return entry.second.first_owed() <= unanswered_; };
  if (unanswered_ == end_number() || std::ranges::any_of(replicas_, owes)) return std::nullopt;
  Round& answered = round(unanswered_++);
  waiting_readings_ -= answered.readings;
  data_time_ = std::min(std::exchange(last_answered_, answered.latest), answered.latest);
  Answer answer = std::exchange(answered.answer, {.last = answered.answer.last});
  forget_old_rounds();
  return answer;
}

std::optional<KeyAssignment::Job> KeyAssignment::begin_job(ReplicaId id) {
  Replica& replica = replicas_.at(id);
  if (replica.is_warming()) take_over_if_ready(replica);
  if (replica.next >= replica.loses_at) {
    replica.slots &= ~replica.loses;
    replica.loses_at = kNoRound;
    if (replica.slots.none()) return replicas_.erase(id), std::nullopt;
  }
  if (replica.next == end_number()) return std::nullopt;
  // Each job has a cost of its own. So a small round may grow while an earlier one is awaited,
  Round& next = round(replica.next);
  if (may_grow(next) && replica.next > unanswered_) return std::nullopt;
  next.begun = true;
  Job job{next.input, replica.slots, next.answer.last};
  // and a replay takes many at a time, or it might never catch up.
  const Number replayed = std::min({replica.answers_from, replica.loses_at, unanswered_});
  std::size_t readings = next.readings;
  for (replica.in_job = 1; replica.next + replica.in_job < replayed && readings < kReadingsInAJob;
       ++replica.in_job) {
    const Round& later = round(replica.next + replica.in_job);
    job.input.insert(job.input.end(), later.input.begin(), later.input.end());
    readings += later.readings;
  }
  return job;
}

void KeyAssignment::finish_job(ReplicaId id, Batches output) {
  if (!exists(id)) return;
  Replica& replica = replicas_.at(id);
  if (replica.next >= replica.answers_from && !output.empty()) {
    round(replica.next).answer.outputs.push_back(std::move(output));
  }
  replica.next += std::exchange(replica.in_job, 0);
  forget_old_rounds();
}

void KeyAssignment::restart(ReplicaId id) {
  if (!exists(id)) return;
  Replica& replica = replicas_.at(id);
  replica.answers_from = replica.first_owed();
  replica.next = first_;
  replica.in_job = 0;
}

void KeyAssignment::take_over_if_ready(Replica& fresh) {
  const auto gives = [&](const Replica& other) {
    return &other != &fresh && (other.slots & fresh.slots).any();
  };
  Number from = std::max(fresh.next, unanswered_);
  for (const auto& [id, other] : replicas_) {
    if (gives(other)) from = std::max({from, other.next + other.in_job, other.answers_from});
  }
  if (from > fresh.next + 1) return;
  fresh.answers_from = from;
  for (auto& [id, other] : replicas_) {
    if (!gives(other)) continue;
    other.loses = fresh.slots;
    other.loses_at = from;
  }
}

std::vector<std::size_t> KeyAssignment::load_by_slot() const {
  std::vector<std::size_t> load(kSlots);
  std::size_t seen = 0;
  for (auto at = rounds_.rbegin(); at != rounds_.rend() && seen < kReadingsToJudgeLoad; ++at) {
    for (const auto& keyed : at->input) {
      for (const std::uint16_t slot : keyed->slots) ++load[slot];
    }
    seen += at->readings;
  }
  return load;
}

std::optional<ReplicaId> KeyAssignment::grow() {
  struct Donor {
    std::size_t load = 0;
    std::multimap<std::size_t, std::size_t> slots;  // By their load.
  };
  const std::vector<std::size_t> load = load_by_slot();
  std::vector<Donor> donors;
  Slots taken;
  std::size_t idle = 0;
  for (const auto& [id, replica] : replicas_) {
    Donor& donor = donors.emplace_back();
    for (std::size_t slot = 0; slot < kSlots; ++slot) {
      if (!replica.slots[slot]) continue;
      donor.load += load[slot];
      if (load[slot] > 0) donor.slots.emplace(load[slot], slot);
      // It gets its share of the keys that are yet to come.
      if (load[slot] == 0 && ++idle % (replicas_.size() + 1) == 0) taken.set(slot);
    }
  }
  // The busiest gives its largest slot that leaves it no lighter than the fresh one, or else a slot
  // that at least lowers the peak.
  std::size_t own = 0;
  for (;;) {
    Donor& busiest = *std::ranges::max_element(donors, {}, &Donor::load);
    if (busiest.load <= own) break;
    auto slot = busiest.slots.upper_bound((busiest.load - own) / 2);
    if (slot != busiest.slots.begin()) --slot;
    if (own + slot->first >= busiest.load) break;
    own += slot->first;
    busiest.load -= slot->first;
    taken.set(slot->second);
    busiest.slots.erase(slot);
  }
  if (own == 0 || ended_) return std::nullopt;
  return add_fresh(taken);
}

ReplicaId KeyAssignment::merge(ReplicaId a, ReplicaId b) {
  return add_fresh(replicas_.at(a).slots | replicas_.at(b).slots);
}

ReplicaId KeyAssignment::add_fresh(const Slots& slots) {
  replicas_[next_id_] = {.slots = slots, .next = first_, .answers_from = kNoRound};
  return next_id_++;
}

void KeyAssignment::abandon(ReplicaId id) {
  if (exists(id) && replicas_.at(id).is_warming()) replicas_.erase(id);
  forget_old_rounds();
}

bool KeyAssignment::is_moving() const {
  return ended_ || std::ranges::any_of(replicas_, [](const auto& entry) {
           return entry.second.next < entry.second.answers_from ||
                  entry.second.loses_at != kNoRound;
         });
}

bool KeyAssignment::can_replay() const {
  return cut_at_ == kNoTime || cut_at_ + warm_up_ < data_time_;
}

std::vector<ReplicaId> KeyAssignment::serving() const {
  std::vector<ReplicaId> ids;
  for (const auto& [id, replica] : replicas_) {
    const bool leaving = replica.loses_at != kNoRound && (replica.slots & ~replica.loses).none();
    if (!replica.is_warming() && !leaving) ids.push_back(id);
  }
  return ids;
}

Time KeyAssignment::waiting_since() const {
  if (unanswered_ == end_number()) return kNever;
  const Answer& oldest = rounds_[unanswered_ - first_].answer;
  return oldest.last ? kNever : oldest.arrival;
}

void KeyAssignment::forget_old_rounds() {
  Number needed = unanswered_;
  for (const auto& [id, replica] : replicas_) needed = std::min(needed, replica.next);
  for (; first_ < needed; ++first_) {
    const Time latest =
        std::min(rounds_[0].latest, rounds_.size() > 1 ? rounds_[1].latest : kNever);
    if (latest == kNever || latest + warm_up_ >= data_time_) {
      if (!is_full()) return;
      cut_at_ = latest;
    }
    bytes_ -= rounds_.front().bytes;
    rounds_.pop_front();
  }
}

}  // namespace ldv::cluster
