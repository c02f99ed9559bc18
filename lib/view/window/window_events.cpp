#include "view/window/window_events.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include "view/slots.h"

namespace ldv {

std::string_view WindowEvent::name() const {
  constexpr std::array kNames = {"lapsed", "expired", "gone", "current"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<WindowEvent> WindowEvents::process(const WindowBatch& batch) {
  const Follower::Action action = follower_.follow(batch.mark);
  if (action == Follower::Action::kSkip || action == Follower::Action::kLost) return {};
  WindowReplica replaced;
  if (action == Follower::Action::kReplace) {
    std::swap(replaced, replica_);
    reported_.clear();
  }

  std::vector<WindowEvent> events;
  if (batch.instants.empty()) report_missing(replaced, batch.until, events);
  for (std::size_t i = 0; i < batch.instants.size(); ++i) {
    const Time time = batch.instants[i].time;
    const auto first = std::ssize(events);
    replica_.apply<WindowReplica::Observer>(batch, i, *this, true);
    replica_.settle([&](Slot slot) { report(slot, time, events); });
    if (i == 0) report_missing(replaced, time, events);
    std::ranges::sort(events.begin() + first, events.end(), {}, [](const WindowEvent& event) {
      return std::tuple(event.kind, event.source.view());
    });
  }
  return events;
}

void WindowEvents::expire(const Entry& entry) { reported_[entry.slot].expiring = true; }

void WindowEvents::report(Slot slot, Time time, std::vector<WindowEvent>& events) {
  const auto add = [&](WindowEvent::Kind kind) {
    events.push_back({time, kind, replica_[slot].name});
  };
  const Position current = replica_.is_current(slot) ? replica_[slot].newest : kNoPosition;
  const Reported before = std::exchange(at_slot(reported_, slot), {current});
  if (current != before.current) {
    add(current == kNoPosition ? WindowEvent::Kind::kLapsed : WindowEvent::Kind::kCurrent);
  }
  if (before.expiring) add(WindowEvent::Kind::kExpired);
  if (!replica_.is_present(slot)) add(WindowEvent::Kind::kGone);
}

// Sources that went while batches were being missed.
void WindowEvents::report_missing(const WindowReplica& before, Time time,
                                  std::vector<WindowEvent>& events) const {
  if (before.slot_limit() == 0 || time == kNoTime) return;
  std::set<std::string_view> present;
  for (Slot slot = 0; slot < replica_.slot_limit(); ++slot) {
    if (replica_.is_present(slot)) present.insert(replica_[slot].name.view());
  }
  for (Slot slot = 0; slot < before.slot_limit(); ++slot) {
    if (before.is_present(slot) && !present.contains(before[slot].name.view())) {
      events.push_back({time, WindowEvent::Kind::kGone, before[slot].name});
    }
  }
}

}  // namespace ldv
