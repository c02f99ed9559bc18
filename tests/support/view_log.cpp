#include "tests/support/view_log.h"

#include "tests/support/test.h"

namespace ldv::test {

void ViewLog::add(const ViewBatch& batch) {
  const Follower::Action action = follower_.follow(batch.mark);
  EXPECT(action != Follower::Action::kLost);
  if (action == Follower::Action::kSkip) {
    ViewLog repeated;
    repeated.add(batch);
    return expect_same(repeated.view_, view_, batch.until);
  }
  if (action == Follower::Action::kReplace) {
    slots_.clear();
    view_.clear();
  }
  for (std::size_t i = 0; i < batch.instants.size(); ++i) {
    std::set<Slot> slots;
    std::set<std::string_view> sources;
    for (const RowChange& change : batch.changes_at(i)) {
      EXPECT(slots.insert(change.slot).second && sources.insert(change.row.source.view()).second);
      apply(change);
    }
    EXPECT(history_.empty() || history_.rbegin()->first <= batch.instants[i].time);
    history_[batch.instants[i].time] = view_;
  }
}

void ViewLog::apply(const RowChange& change) {
  const std::string source(change.row.source.view());
  const auto [slot, is_new] = slots_.emplace(change.slot, source);
  EXPECT_EQ(slot->second, source);
  EXPECT_EQ(is_new, !view_.contains(source));
  if (change.removed) {
    EXPECT(!is_new);
    slots_.erase(slot);
    view_.erase(source);
    return;
  }
  const Value city = change.row.attributes.view().find("city").value_or(Null());
  view_[source] = {change.row.value, to_text(city), change.row.stamp};
}

PlainView ViewLog::at(Time time) const {
  const auto later = history_.upper_bound(time);
  return later == history_.begin() ? PlainView() : std::prev(later)->second;
}

std::vector<Time> ViewLog::instants() const {
  std::vector<Time> times;
  times.reserve(history_.size());
  for (const auto& [time, view] : history_) times.push_back(time);
  return times;
}

void ViewLog::expect(std::set<Time> times, const std::function<PlainView(Time)>& wanted,
                     Time start) const {
  for (const Time time : instants()) times.insert(time);
  for (const Time time : times) {
    if (time >= start) expect_same(at(time), wanted(time), time);
  }
}

}  // namespace ldv::test
