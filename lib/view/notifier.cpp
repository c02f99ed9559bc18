#include "view/notifier.h"

#include <algorithm>

namespace ldv {
namespace {

// A recording may leap over years. Only so many of the heartbeats in one silence are sent.
constexpr Time kMaxHeartbeats = 10'000;
// A selection's rows lie far apart in the copy, so each misses the cache unless it is announced.
constexpr std::size_t kChangesAhead = 8;

}  // namespace

bool ranks_before(const Row& a, const Row& b) {
  return a.value != b.value ? a.value > b.value : a.source.view() < b.source.view();
}

Notifier::Notifier(Spec spec, Send send) : send_(std::move(send)) { change(std::move(spec)); }

void Notifier::change(Spec spec) {
  spec_ = std::move(spec);
  copy_.set_tolerance(spec_.tolerance);
}

bool Notifier::process(const ViewBatch& batch) {
  const Follower::Action action = follower_.follow(batch.mark);
  if (action == Follower::Action::kLost) return false;
  if (action != Follower::Action::kSkip) {
    if (action == Follower::Action::kReplace) {
      move_to(batch.instants.empty() ? batch.until : batch.instants[0].time);
      copy_.clear_view();
    }
    for (std::size_t i = 0; i < batch.instants.size(); ++i) {
      if (const std::size_t ahead = batch.instants[i].changes_end + kChangesAhead;
          ahead < batch.changes.size()) {
        copy_.prefetch(batch.changes[ahead].slot);
      }
      move_to(batch.instants[i].time);
      copy_.apply(batch.changes_at(i));
      if (changes_due() <= now_) send_changes(now_);
    }
  }
  move_to(batch.until);
  return true;
}

void Notifier::advance(Time time) {
  const bool held_back = changes_due() > now_;
  if (!held_back) now_ = std::max(now_, time);  // Nothing was due until the tolerance changed.
  move_to(time);
  if (changes_due() <= now_) send_changes(now_);
  if (next_due() <= now_) send(now_);
}

Time Notifier::changes_due() const {
  if (!copy_.is_touched() || now_ == kNoTime) return kNever;
  return last_changes_ == kNoTime ? now_ : std::max(now_, last_changes_ + spec_.min_interval);
}

Time Notifier::next_due() const {
  const bool beats = spec_.heartbeat > 0 && silent_since_ != kNoTime;
  return std::min(changes_due(), beats ? std::max(now_, silent_since_ + spec_.heartbeat) : kNever);
}

void Notifier::finish() {
  if (now_ != kNoTime) send_changes(now_);
}

// Sends whatever is due before `time`.
void Notifier::move_to(Time time) {
  if (time <= now_) return;
  if (silent_since_ == kNoTime) silent_since_ = time;
  for (Time due = next_due(); due < time; due = next_due()) {
    if (due == changes_due()) {
      send_changes(due);
    } else if (const Time beats = (time - due) / spec_.heartbeat; beats > kMaxHeartbeats) {
      silent_since_ = due + (beats - kMaxHeartbeats) * spec_.heartbeat;
    } else {
      send(due);
    }
  }
  now_ = time;
}

void Notifier::send_changes(Time time) {
  copy_.send(changes_);
  if (changes_.empty()) return;
  for (RowChange& change : changes_) {
    if (change.removed) {
      notification_.removed.push_back(std::move(change.row.source));
    } else {
      notification_.set.push_back(std::move(change.row));
    }
  }
  changes_.clear();
  std::ranges::sort(notification_.set, ranks_before);
  std::ranges::sort(notification_.removed, {}, &SharedText::view);
  last_changes_ = time;
  send(time);
}

void Notifier::send(Time time) {
  notification_.time = silent_since_ = time;
  ++notification_.seq;
  send_(notification_);
  notification_.set.clear();
  notification_.removed.clear();
}

std::vector<Row> Notifier::view_rows() const {
  std::vector<Row> rows = copy_.view_rows();
  std::ranges::sort(rows, ranks_before);
  return rows;
}

std::vector<Row> Notifier::client_rows() const {
  std::vector<Row> rows;
  for (RowChange& change : copy_.client_rows()) rows.push_back(std::move(change.row));
  std::ranges::sort(rows, ranks_before);
  return rows;
}

}  // namespace ldv
