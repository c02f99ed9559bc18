#include "format/view_steps.h"

#include <algorithm>
#include <utility>

#include "view/slots.h"

namespace ldv::format {
namespace {

void put_in_order(ViewStep& step) {
  std::ranges::sort(step.set, [](const Row& a, const Row& b) {
    return a.value != b.value ? a.value > b.value : a.source.view() < b.source.view();
  });
  std::ranges::sort(step.removed, {}, &SharedText::view);
}

std::vector<SharedText> sources_that_left(std::vector<Row> before, const std::vector<Row>& after) {
  std::vector<std::string_view> staying;
  staying.reserve(after.size());
  for (const Row& row : after) staying.push_back(row.source.view());
  std::ranges::sort(staying);
  std::vector<SharedText> left;
  for (Row& row : before) {
    if (!row.source.empty() && !std::ranges::binary_search(staying, row.source.view())) {
      left.push_back(std::move(row.source));
    }
  }
  return left;
}

}  // namespace

std::vector<ViewStep> ViewSteps::follow(const ViewBatch& batch) {
  std::vector<ViewStep> steps;
  const Follower::Action action = follower_.follow(batch.mark);
  if (action == Follower::Action::kLost || action == Follower::Action::kSkip) return steps;

  const bool replace = action == Follower::Action::kReplace && seq_ > 0;
  for (std::size_t i = 0; i < batch.instants.size(); ++i) {
    steps.push_back(make_step(batch.instants[i].time, batch.changes_at(i), replace && i == 0));
  }
  if (replace && steps.empty()) steps.push_back(make_step(std::max(until_, batch.until), {}, true));
  until_ = std::max(written_until_, batch.until);
  return steps;
}

ViewStep ViewSteps::make_step(Time time, std::span<const RowChange> changes, bool replace) {
  ViewStep step{time, ++seq_, replace || (key_interval_ > 0 && time >= next_key_)};
  std::vector<Row> before = replace ? std::exchange(rows_, {}) : std::vector<Row>();
  for (const RowChange& change : changes) {
    at_slot(rows_, change.slot) = change.removed ? Row() : change.row;
    if (change.removed) {
      step.removed.push_back(change.row.source);
    } else if (!step.key) {
      step.set.push_back(change.row);
    }
  }
  if (step.key) fill(step);
  if (replace) step.removed = sources_that_left(std::move(before), step.set);
  put_in_order(step);
  written_until_ = time;
  return step;
}

void ViewSteps::fill(ViewStep& step) {
  std::ranges::copy_if(rows_, std::back_inserter(step.set),
                       [](const Row& row) { return !row.source.empty(); });
  if (key_interval_ > 0) next_key_ = round_up(step.time + 1, key_interval_);
}

std::optional<Time> ViewSteps::take_progress() {
  if (until_ <= written_until_) return std::nullopt;
  return written_until_ = until_;
}

std::optional<ViewStep> ViewSteps::repeat() {
  if (seq_ == 0 || lost()) return std::nullopt;
  ViewStep step{until_, ++seq_, true};
  fill(step);
  put_in_order(step);
  return step;
}

}  // namespace ldv::format
