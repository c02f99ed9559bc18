#include "alert/tracker.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "core/departures.h"
#include "core/handle.h"
#include "format/time/times.h"
#include "view/shifted.h"

namespace ldv::alert {
namespace {

Time mute_end(const Attributes& attributes) {
  const Value until = attributes.view().find("mute-until").value_or(Null());
  if (const auto* text = std::get_if<std::string_view>(&until)) {
    return format::TimeReader().read(*text).value_or(-kMaxTime);
  }
  const auto* seconds = std::get_if<double>(&until);
  return seconds != nullptr && std::isfinite(*seconds) ? from_seconds(*seconds) : -kMaxTime;
}

// The same input gives the same ids, and two elements with different rules give different ones.
std::string id_for(const Alert& alert, const Rules& rules) {
  constexpr std::size_t kDigits = 20;
  const std::string facts = absl::StrCat(
      alert.time, " ", std::string(name_of(alert.state)), " ", rules.above, " ", rules.raise_after,
      " ", rules.clear_below, " ", rules.clear_after, " ", alert.source);
  const Handle<char> digest(
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts.data(), std::ssize(facts)));
  return {digest.get(), kDigits};
}

}  // namespace

Tracker::Tracker(Rules rules, const std::vector<Alert>& restored) : rules_(std::move(rules)) {
  for (const Alert& alert : restored) {
    sources_[alert.source] = {.state = alert.state,
                              .attributes = alert.attributes,
                              .heading = alert.state,
                              .since = alert.since,
                              .began = alert.began,
                              .peak = alert.peak};
  }
}

void Tracker::set_correction(Time correction) {
  if (std::exchange(correction_, correction) == correction) return;
  for (auto entry = sources_.begin(); entry != sources_.end(); ++entry) {
    const Source& source = entry->second;
    if (source.heading == State::kRaised) head_for(entry, State::kRaised, rules_.raise_after);
  }
}

bool Tracker::process(const ViewBatch& batch) {
  const Follower::Action action = follower_.follow(batch.mark);
  if (action == Follower::Action::kLost) return false;
  const bool replaces = action == Follower::Action::kReplace;
  if (replaces && batch.instants.empty()) apply({}, batch.until, true);
  for (std::size_t i = 0; i < batch.instants.size() && action != Follower::Action::kSkip; ++i) {
    apply(batch.changes_at(i), batch.instants[i].time, replaces && i == 0);
  }
  advance(batch.until);
  return true;
}

void Tracker::advance(Time time) {
  if (time == kNoTime) return;
  const bool first = now_ == kNoTime;
  now_ = std::max(now_, time);
  for (auto entry = sources_.begin(); first && entry != sources_.end(); ++entry) {
    if (entry->second.since == kNoTime) entry->second.since = now_;
    if (entry->second.state == State::kRaised) {
      head_for(entry, State::kNoData, std::max(kGrace, rules_.raise_after));
    }
  }
  while (next_due() <= now_) arrive(sources_.find(timers_.begin()->second));
  if (sources_.size() > sweep_at_ || now_ >= next_sweep_) forget_long_lost();
}

std::vector<Alert> Tracker::open_alerts() const {
  std::vector<Alert> open;
  for (const auto& [name, source] : sources_) {
    if (source.state != State::kCleared) open.push_back(describe(name, source));
  }
  return open;
}

std::vector<Alert> Tracker::take_new_peaks() {
  std::vector<Alert> open;
  for (const std::string& name : std::exchange(new_peaks_, {})) {
    open.push_back(describe(name, sources_.at(name)));
  }
  return open;
}

void Tracker::apply(std::span<const RowChange> changes, Time time, bool replaces) {
  advance(time);
  if (now_ == kNoTime) return;
  if (replaces) {
    std::set<std::string_view> staying;
    for (const RowChange& change : changes) staying.insert(change.row.source.view());
    for (auto next = sources_.begin(); next != sources_.end();) {
      const auto entry = next++;
      if (!is_null(entry->second.value) && !staying.contains(entry->first)) remove(entry);
    }
  }
  for (const RowChange& change : changes) {
    change.removed ? remove(sources_.find(change.row.source.view())) : set(change.row);
  }
  advance(now_);
}

void Tracker::remove(Entry entry) {
  if (entry == sources_.end()) return;
  Source& source = entry->second;
  source.value = kNullValue;
  head_for(entry, source.state == State::kRaised ? State::kNoData : source.state, 0);
  forget_if_quiet(entry);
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
  // A row also changes when an old reading expires, which is no word from its source.
  if (std::exchange(source.stamp, row.stamp) != row.stamp || row.stamp == kNoTime) {
    source.heard = now_;
  }
  if (source.state == State::kRaised && row.value > source.peak) {
    source.peak = row.value;
    new_peaks_.insert(entry->first);
  }
  if (row.value > rules_.above) {
    const bool begins = source.heading != State::kRaised;
    source.hold_peak = begins ? row.value : std::max(source.hold_peak, row.value);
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
  const bool runs = heading != source.state && (heading == State::kNoData || hold == 0 ||
                                                source.heard >= source.since + (hold + 1) / 2);
  Time due = runs ? std::max(source.since + hold, now_) : kNever;
  if (heading == State::kRaised) due = std::max(due, mute_end(source.attributes) - correction_);
  if (due == source.due) return;
  timers_.erase({std::exchange(source.due, due), name});
  if (due != kNever) timers_.emplace(due, name);
}

void Tracker::arrive(Entry entry) {
  auto& [name, source] = *entry;
  source.state = source.heading;
  const Time since = source.since + correction_;
  if (source.state == State::kRaised) {
    source.began = since;
    source.started = source.since;
    source.peak = source.hold_peak;
  }
  Alert& alert = alerts_.emplace_back(describe(name, source));
  alert.time = source.due + correction_;
  alert.value = source.value;
  if (source.started != kNoTime) {
    alert.duration = source.since - source.started;
  } else if (source.began != kNoTime) {
    alert.duration = std::max<Time>(since - source.began, 0);
  }
  alert.id = id_for(alert, rules_);
  new_peaks_.erase(name);
  head_for(entry, source.state, 0);
  forget_if_quiet(entry);
}

Alert Tracker::describe(const std::string& name, const Source& source) const {
  return {.source = name,
          .state = source.state,
          .attributes = source.attributes,
          .since = shifted(source.since, correction_),
          .began = source.began,
          .peak = source.peak,
          .topic = rules_.topic};
}

void Tracker::forget_if_quiet(Entry entry) {
  const Source& source = entry->second;
  if (source.state == State::kCleared && source.heading == State::kCleared) sources_.erase(entry);
}

void Tracker::forget_long_lost() {
  std::vector<Entry> lost;
  for (auto entry = sources_.begin(); entry != sources_.end(); ++entry) {
    if (entry->second.state == State::kNoData && is_null(entry->second.value)) {
      lost.push_back(entry);
    }
  }
  std::ranges::sort(lost, {}, [](Entry entry) { return entry->second.since; });
  for (std::size_t i = 0; i < lost.size(); ++i) {
    const bool is_long_gone = now_ - lost[i]->second.since >= Departures::kLongGone;
    if (is_long_gone || i + kMostLost < lost.size()) sources_.erase(lost[i]);
  }
  next_sweep_ = now_ + 24 * kHour;
  sweep_at_ = sources_.size() + kMostLost / 10;
}

}  // namespace ldv::alert
