#include "camera/polling/schedule.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/backoff.h"

namespace ldv::camera {
namespace {

constexpr Time kWidestSpacing = kSecond / 4;
// Polls this close start together, which saves most of the wake-ups.
constexpr Time kGrain = kSecond / 100;
constexpr Time kLongestBackOff = 600 * kSecond;
constexpr int kMostIntervals = 16;
// After a hold-up, this many start at once, and the rest at a few times the usual rate.
constexpr int kBurst = 32;
constexpr double kCatchUp = 3;
constexpr double kLeastPace = 100;

}  // namespace

void Schedule::add(std::span<const Plan> plans, Time now, Time within) {
  const auto count = std::ssize(plans);
  std::vector<Time> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  // Catalogues list a server's cameras together.
  if (count > kBurst) std::ranges::shuffle(positions, random_);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const Plan& plan = plans[i];
    const Time position = positions[i];
    Slot& slot = slots_[plan.id] = {.plan = plan};
    const Time offset = position * std::min(plan.interval / count, kWidestSpacing);
    slot.phase = now + offset - offset % kGrain;
    rate_ += 1 / to_seconds(plan.interval);
    enqueue(slot, std::min(slot.phase, now + position * (std::min(within, kMaxTime) / count)));
  }
}

void Schedule::remove(const std::string& id) {
  const auto found = slots_.find(id);
  if (found == slots_.end()) return;
  const Slot& slot = found->second;
  queues_[slot.lane().index()].erase({slot.due, slot.plan.id});
  rate_ -= 1 / to_seconds(slot.plan.interval);
  slots_.erase(found);
}

void Schedule::resume(Time now) {
  for (std::size_t lane = 0; lane < Lane::kCount; ++lane) {
    while (!queues_[lane].empty() && queues_[lane].begin()->first < now) {
      Slot& slot = dequeue(lane);
      enqueue(slot, slot.regular_time_from(now));
    }
  }
}

std::optional<Schedule::Turn> Schedule::take(Time now, Lanes open) {
  while (next_due(open) <= now) {
    Slot& slot = dequeue(first_lane(open).value_or(0));
    if (const auto hold = holds_.find(slot.plan.server); hold != holds_.end()) {
      if (now < hold->second) {
        enqueue(slot, slot.regular_time_from(hold->second));
        continue;
      }
      holds_.erase(hold);
    }
    paced_until_ = std::max(paced_until_, now - kBurst * spacing()) + spacing();
    slot.started = now;
    const Time late = now - slot.due;
    return Turn{slot.plan.id, slot.lane(), late, late / slot.plan.interval};
  }
  return std::nullopt;
}

void Schedule::finish(const std::string& id, const Result& result, Time now) {
  Slot& slot = slots_.at(id);
  if (result.skipped) return enqueue(slot, slot.regular_time_from(now + 1));
  slot.plan.medium = result.medium.value_or(slot.plan.medium);
  slot.failures = result.fault ? slot.failures + 1 : 0;
  // A stream takes its time even when all is well.
  slot.slow = result.fault || (slot.plan.medium != Medium::kStream && now - slot.started >= kSlow);
  if (result.hold_server > 0) {
    Time& hold = holds_[slot.plan.server];
    hold = std::max(hold, now + result.hold_server);
  }
  if (result.fault) return enqueue(slot, now + back_off(slot, *result.fault));
  // Not straight after a poll that was late, or off its phase.
  const Time regular =
      slot.regular_time_from(std::max(now, slot.started + slot.plan.interval / 2) + 1);
  enqueue(slot, now + std::min(regular - now, result.again_in));
}

Time Schedule::next_due(Lanes open) const { return std::max(longest_due(open), paced_until_); }

Time Schedule::longest_due(Lanes lanes) const {
  const auto lane = first_lane(lanes);
  return lane ? queues_[*lane].begin()->first : kNever;
}

void Schedule::enqueue(Slot& slot, Time due) {
  slot.due = due;
  queues_[slot.lane().index()].emplace(due, slot.plan.id);
}

Schedule::Slot& Schedule::dequeue(std::size_t lane) {
  return slots_.at(std::string(queues_[lane].extract(queues_[lane].begin()).value().second));
}

std::optional<std::size_t> Schedule::first_lane(Lanes open) const {
  std::optional<std::size_t> first;
  for (std::size_t lane = 0; lane < Lane::kCount; ++lane) {
    if (!open[lane] || queues_[lane].empty()) continue;
    if (!first || *queues_[lane].begin() < *queues_[*first].begin()) first = lane;
  }
  return first;
}

Time Schedule::back_off(const Slot& slot, Fault::Status status) {
  const Time interval = slot.plan.interval;
  const Time longest = std::max(interval, std::min(kMostIntervals * interval, kLongestBackOff));
  Time wait = Backoff{interval, longest}.pause(slot.failures - 1);
  if (status == Fault::Status::kDenied) wait = std::max(wait, kAfterRefusal);
  // Cameras that failed together must not come back together.
  return wait + std::uniform_int_distribution<Time>(0, wait / 4)(random_);
}

Time Schedule::spacing() const { return from_seconds(1 / std::max(kCatchUp * rate_, kLeastPace)); }

}  // namespace ldv::camera
