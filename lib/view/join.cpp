#include "view/join.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace ldv {

Time Join::Queued::time() const {
  return batch->instants.empty() ? batch->until : batch->instants[next].time;
}

bool Join::add(Side side, std::shared_ptr<const ViewBatch> batch) {
  Input& input = sides_[side];
  const Follower::Action action = input.follower.follow(batch->mark);
  if (action == Follower::Action::kLost) return false;
  input.until = std::max(input.until, batch->until);
  latest_ = std::max(latest_, batch->until);
  const bool replaces = action == Follower::Action::kReplace;
  if (replaces || (action == Follower::Action::kApply && !batch->instants.empty())) {
    input.queue.push_back({std::move(batch), replaces});
  }
  return true;
}

void Join::restart(Side side) {
  sides_[side] = {};
  for (auto& [name, pair] : pairs_) pair[side].reset();
  std::erase_if(pairs_,
                [](const auto& entry) { return !entry.second[kLeft] && !entry.second[kRight]; });
  latest_ = kNoTime;
  writer_ = {};
  restarted_ = true;
}

void Join::write_all() {
  for (const auto& [name, pair] : pairs_) {
    if (auto row = joined(pair)) writer_.set(std::move(*row));
  }
}

Time Join::next_time(Side side) const {
  return sides_[side].queue.empty() ? kNever : sides_[side].queue.front().time();
}

ViewBatch Join::take(bool live) {
  const Time passed = live ? kNever : std::min(sides_[kLeft].until, sides_[kRight].until);
  while (true) {
    const Time time = std::min(next_time(kLeft), next_time(kRight));
    if (time >= passed) break;
    if (std::exchange(restarted_, false)) write_all();
    for (const Side side : {kLeft, kRight}) {
      while (next_time(side) == time) apply_next(side);
    }
    writer_.close_instant(time);
  }
  writer_.close_instant(std::min(passed, latest_));
  return writer_.take();
}

void Join::apply_next(Side side) {
  Queued& queued = sides_[side].queue.front();
  if (std::exchange(queued.replaces, false)) {
    std::vector<SharedText> sources;
    for (const auto& [name, pair] : pairs_) {
      if (pair[side]) sources.push_back(pair[side]->source);
    }
    for (const SharedText& source : sources) put(side, source, std::nullopt);
  }
  const ViewBatch& batch = *queued.batch;
  if (!batch.instants.empty()) {
    for (const RowChange& change : batch.changes_at(queued.next++)) {
      put(side, change.row.source, change.removed ? std::nullopt : std::optional(change.row));
    }
  }
  if (queued.next == batch.instants.size()) sides_[side].queue.pop_front();
}

void Join::put(Side side, const SharedText& source, std::optional<Row> row) {
  auto entry = pairs_.find(source.view());
  if (entry == pairs_.end()) entry = pairs_.emplace(source.view(), Pair()).first;
  Pair& pair = entry->second;
  pair[side] = std::move(row);
  if (auto result = joined(pair)) {
    writer_.set(std::move(*result));
  } else {
    writer_.remove(source.view());
  }
  if (!pair[kLeft] && !pair[kRight]) pairs_.erase(entry);
}

std::optional<Row> Join::joined(const Pair& pair) const {
  const auto& [left, right] = pair;
  const bool both = left && right;
  if (!both && (mode_ == Mode::kInner || (!left && !right))) return std::nullopt;

  Row row = left ? *left : *right;
  AttributesBuilder attributes;
  if (left) attributes.add("left", left->value);
  if (right) attributes.add("right", right->value);
  if (both) {
    if (op_ == Op::kDifference) row.value -= right->value;
    if (op_ == Op::kRatio) row.value /= right->value;
    if (!std::isfinite(row.value)) return std::nullopt;
    const bool stamped = left->stamp != kNoTime && right->stamp != kNoTime;
    if (stamped) attributes.add("age", to_seconds(left->stamp - right->stamp));
    row.stamp = std::max(left->stamp, right->stamp);
  } else {
    attributes.add("missing", left ? "right" : "left");
  }
  for (const auto& side : pair) {
    if (side) attributes.add_missing(side->attributes.view());
  }
  row.attributes = attributes.build();
  return row;
}

}  // namespace ldv
