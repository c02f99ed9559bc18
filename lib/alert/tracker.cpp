#include "alert/tracker.h"

#include <algorithm>
#include <utility>

#include "format/time/times.h"

namespace ldv::alert {
namespace {

Time mute_end(const Attributes& attributes) {
  const Value until = attributes.view().find("mute-until").value_or(Null());
  if (const auto* text = std::get_if<std::string_view>(&until)) {
    return format::TimeReader().read(*text).value_or(kNoTime);
  }
  const auto* seconds = std::get_if<double>(&until);
  return seconds != nullptr && std::isfinite(*seconds) ? from_seconds(*seconds) : kNoTime;
}

}  // namespace

std::string_view name_of(State state) {
  if (state == State::kNoData) return "no-data";
  return state == State::kRaised ? "raised" : "cleared";
}

std::optional<State> state_of(const Reading& reading) {
  const auto name = reading.attributes.find("state");
  for (const State state : {State::kCleared, State::kRaised, State::kNoData}) {
    if (name == Value(name_of(state))) return state;
  }
  return std::nullopt;
}

Tracker::Tracker(const Rules& rules, const std::vector<OpenAlert>& restored)
    : rules_(rules),
      notifier_({.tolerance = {.attributes = AttributeChoice("*")}},
                [this](const Notification& changes) { apply(changes); }) {
  for (const OpenAlert& alert : restored) {
    sources_[alert.source] = {
        .state = alert.state, .attributes = alert.attributes, .heading = alert.state};
  }
}

bool Tracker::process(const ViewBatch& batch) {
  if (!notifier_.process(batch)) return false;
  notifier_.finish();
  advance(notifier_.now());
  return true;
}

void Tracker::advance(Time time) {
  if (time == kNoTime) return;
  const bool first = now_ == kNoTime;
  now_ = std::max(now_, time);
  for (auto entry = sources_.begin(); first && entry != sources_.end(); ++entry) {
    if (entry->second.state == State::kRaised) {
      head_for(entry, State::kNoData, std::max(kGrace, rules_.raise_after));
    }
  }
  while (next_due() <= now_) arrive(sources_.find(timers_.begin()->second));
}

std::vector<OpenAlert> Tracker::open_alerts() const {
  std::vector<OpenAlert> open;
  for (const auto& [name, source] : sources_) {
    if (source.state != State::kCleared) open.push_back({name, source.state, source.attributes});
  }
  return open;
}

void Tracker::apply(const Notification& changes) {
  advance(changes.time);
  for (const Row& row : changes.set) set(row);
  for (const SharedText& name : changes.removed) {
    const auto entry = sources_.find(name.view());
    if (entry == sources_.end()) continue;
    Source& source = entry->second;
    source.value = kNullValue;
    head_for(entry, source.state == State::kRaised ? State::kNoData : source.state, 0);
    forget_if_quiet(entry);
  }
  advance(now_);
  if (sources_.size() > sweep_at_) forget_long_lost();
}

void Tracker::set(const Row& row) {
  auto entry = sources_.find(row.source.view());
  if (entry == sources_.end()) {
    if (row.value <= rules_.above) return;
    entry = sources_.emplace(row.source.view(), Source()).first;
  }
  Source& source = entry->second;
  source.value = row.value;
  source.attributes = row.attributes;
  if (row.value > rules_.above) {
    head_for(entry, State::kRaised, rules_.raise_after);
  } else {
    head_for(entry, row.value < rules_.clear_below ? State::kCleared : source.state,
             rules_.clear_after);
  }
  forget_if_quiet(entry);
}

void Tracker::head_for(Entry entry, State heading, Time hold) {
  auto& [name, source] = *entry;
  if (std::exchange(source.heading, heading) != heading) source.since = now_;
  Time due = heading == source.state ? kNever : source.since + hold;
  if (heading == State::kRaised) due = std::max({due, mute_end(source.attributes), now_});
  if (due == source.due) return;
  timers_.erase({std::exchange(source.due, due), name});
  if (due != kNever) timers_.emplace(due, name);
}

void Tracker::arrive(Entry entry) {
  auto& [name, source] = *entry;
  source.state = source.heading;
  AttributesBuilder attributes;
  attributes.add("topic", std::string_view("alert"))
      .add("state", name_of(source.state))
      .add("since", to_seconds(source.since))
      .add_missing(source.attributes.view());
  alerts_.add({name, kNoSeq, source.due, source.value, attributes.view()});
  head_for(entry, source.state, 0);
  forget_if_quiet(entry);
}

void Tracker::forget_if_quiet(Entry entry) {
  if (entry->second.state == State::kCleared && entry->second.due == kNever) sources_.erase(entry);
}

void Tracker::forget_long_lost() {
  std::vector<Entry> lost;
  for (auto entry = sources_.begin(); entry != sources_.end(); ++entry) {
    if (entry->second.state == State::kNoData && is_null(entry->second.value)) {
      lost.push_back(entry);
    }
  }
  std::ranges::sort(lost, {}, [](Entry entry) { return entry->second.since; });
  for (std::size_t i = 0; i + kMostLost < lost.size(); ++i) sources_.erase(lost[i]);
  sweep_at_ = sources_.size() + kMostLost / 10;
}

}  // namespace ldv::alert
