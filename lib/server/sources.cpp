#include "server/sources.h"

#include <algorithm>
#include <charconv>
#include <random>

#include "vision/image/status.h"
#include "vision/sensor/frozen_detail.h"

namespace ldv::server {
namespace {

constexpr std::size_t kMaxSources = 100'000;
// The older half is dropped at twice this.
constexpr std::size_t kRecentReadings = 120;
// As ldvalert's clear-for.
constexpr Time kLongestLull = 120 * kSecond;
// A camera that repeats its picture gives no reading for this long, and then says it is frozen.
constexpr Time kFrozenAfter = 600 * kSecond;
constexpr Time kShortestSilence = 900 * kSecond;
// A source's own interval is the median of so many gaps between its readings.
constexpr std::size_t kTypicalGaps = 5;

std::string_view text_of(AttributesView attributes, std::string_view name) {
  const Value value = attributes.find(name).value_or(Null());
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr ? *text : std::string_view();
}

std::string_view camera_of(std::string_view id, AttributesView attributes) {
  const std::string_view camera = text_of(attributes, "camera");
  return id.starts_with(camera) && id.substr(camera.size()).starts_with('/') ? camera : id;
}

std::string_view status_of(const Reading& reading) {
  const std::string_view status = text_of(reading.attributes, "status");
  // Beside a value, an attribute of that name says something of the sensor's own.
  if (!is_null(reading.value)) return "ok";
  return status.empty() || status == "ok" ? "error" : status;
}

// A jam outlasts a short spell of slow traffic or of faults, but not a clear road.
void follow_jam(Source& source, const Reading& reading, Time stamp) {
  const std::string_view level = text_of(reading.attributes, "level");
  if (level == "high") {
    if (source.jammed_since == kNoTime) source.jammed_since = stamp;
    source.jammed_at = stamp;
  } else if (level == "low" || stamp - kLongestLull > source.jammed_at) {
    source.jammed_since = source.jammed_at = kNoTime;
  }
}

bool is_failure(std::string_view status) {
  return !status.empty() && status != "ok" && status != "learning";
}

}  // namespace

Time Source::silent_at(Time interval) const {
  std::vector<Time> gaps;
  for (std::size_t i = recent.size() - 1; i > 0 && gaps.size() < kTypicalGaps; --i) {
    gaps.push_back(recent[i].stamp - recent[i - 1].stamp);
  }
  std::ranges::sort(gaps);
  if (!gaps.empty()) interval = std::max(interval, gaps[(gaps.size() - 1) / 2]);
  return recent.back().stamp + std::max(kShortestSilence, kFrozenAfter + 2 * interval);
}

std::string Source::camera(std::string_view id) const {
  return std::string(camera_of(id, attributes.view()));
}

Sources::Sources(Time max_ttl, Outages& outages, Tally& tally)
    : max_ttl_(max_ttl),
      outages_(outages),
      tally_(tally),
      run_(std::to_string(std::random_device()()) + '-') {}

bool Sources::add(const History::Arrival& arrival, Time previous, Time correction) {
  ++revision_;
  bool in_sequence = true;
  for (std::size_t i = 0; i < arrival.batch->size(); ++i) {
    const Reading reading = (*arrival.batch)[i];
    const Time stamp = arrival.recorded ? std::min(std::max(reading.time, previous), arrival.stamp)
                                        : arrival.stamp;
    in_sequence =
        add(reading, stamp, arrival.recorded ? std::nullopt : std::optional(correction)) &&
        in_sequence;
    previous = stamp;
  }
  return in_sequence;
}

bool Sources::add(const Reading& reading, Time stamp, std::optional<Time> correction) {
  if (is_retired(reading)) return false;
  auto found = table_.lower_bound(reading.source);
  if (found == table_.end() || found->first != reading.source) {
    if (table_.size() >= kMaxSources) {
      tally_.drop("unlisted", [] {
        return "only " + std::to_string(kMaxSources) +
               " sources are listed on the dashboard. Views have them all.";
      });
      return reading.seq == kNoSeq;
    }
    found = table_.emplace_hint(found, reading.source, Source());
    // With zones=auto, a camera is one source until its carriageways are found.
    if (const std::string_view camera = camera_of(reading.source, reading.attributes);
        camera != reading.source &&
        text_of(reading.attributes, "zone") == text_of(reading.attributes, "carriageway")) {
      const auto [itself, next] = table_.equal_range(camera);
      erase(itself, next, [](const std::string&, const Source&) { return true; });
    }
  }

  Source& source = found->second;
  follow_status(source, reading, stamp, correction);
  if (source.attributes.view() != reading.attributes) {
    source.attributes = Attributes(reading.attributes);
  }
  if (source.recent.size() == 2 * kRecentReadings) {
    source.recent.erase(source.recent.begin(), source.recent.begin() + kRecentReadings);
  }
  source.recent.push_back({stamp, reading.value});
  follow_jam(source, reading, stamp);
  source.awaited_until = kNever;
  source.own_time = reading.time;
  source.revision = revision_;
  const bool in_sequence = reading.seq == kNoSeq || reading.seq > source.highest_seq;
  source.highest_seq = std::max(source.highest_seq, reading.seq);
  return in_sequence;
}

void Sources::follow_status(Source& source, const Reading& reading, Time stamp,
                            std::optional<Time> correction) {
  const std::string_view status = status_of(reading);
  const bool fails = is_failure(status);
  const bool frozen = status == vision::status_name(vision::Status::kFrozen);
  if (status != source.status) {
    const bool goes_on = fails && is_failure(source.status);
    const Time earlier = fails && correction ? outages_.since(reading.source, frozen) : kNoTime;
    source.status = status;
    source.frozen_at =
        frozen ? stamp - vision::frozen_for(text_of(reading.attributes, "detail")) : kNever;
    source.since = std::min({stamp, source.frozen_at, goes_on ? source.since : kNever});
    if (correction && !goes_on && earlier != kNoTime) {
      source.since = std::min(source.since, earlier - *correction);
      if (frozen) source.frozen_at = source.since;
    }
  }
  if (!correction) return;
  if (fails) {
    outages_.note_failing(reading.source, source.since + *correction, frozen, stamp + *correction);
  } else {
    outages_.note_working(reading.source);
  }
}

bool Sources::is_retired(const Reading& reading) const {
  if (retired_.empty() || reading.time == kNoTime) return false;
  const auto found = retired_.find(camera_of(reading.source, reading.attributes));
  return found != retired_.end() && reading.time <= found->second.time;
}

template <typename Gone>
void Sources::erase(Table::iterator from, Table::iterator to, Gone gone) {
  while (from != to) {
    if (gone(from->first, from->second)) {
      from = table_.erase(from);
      removed_at_ = ++revision_;
    } else {
      ++from;
    }
  }
}

void Sources::expire(Time now) {
  now_ = now;
  if (now < next_expiry_) return;
  Time next = now + max_ttl_;
  erase(table_.begin(), table_.end(), [&](const std::string&, const Source& source) {
    const Time end = std::min(source.recent.back().stamp + max_ttl_, source.awaited_until);
    if (end <= now) return true;
    next = std::min(next, end);
    return false;
  });
  std::erase_if(retired_, [&](const auto& entry) { return entry.second.stamp + max_ttl_ <= now; });
  next_expiry_ = std::max(next, now + kSecond);
}

void Sources::retire(const std::string& camera, Time time) {
  retired_[camera] = {time, now_ != kNoTime ? now_ : time};
  const auto gone = [&](const std::string& id, const Source& source) {
    return source.own_time <= time && source.camera(id) == camera;
  };
  const auto [itself, next] = table_.equal_range(camera);
  erase(itself, next, gone);
  erase(table_.lower_bound(camera + '/'), table_.lower_bound(camera + char{'/' + 1}), gone);
}

// For three of its usual gaps, and no less than a slow catalogue may take.
void Sources::await_all(Time now) {
  constexpr Time kShortestWait = 120 * kSecond;
  for (auto& [id, source] : table_) {
    const Time span = source.recent.back().stamp - source.recent.front().stamp;
    const Time gap = source.recent.size() > 1 ? span / (std::ssize(source.recent) - 1) : max_ttl_;
    source.awaited_until = now + std::max(kShortestWait, 3 * gap);
  }
  next_expiry_ = kNoTime;
}

void Sources::set_jammed_since(const std::string& id, Time time) {
  const auto found = table_.find(id);
  if (found != table_.end() && found->second.jammed_at != kNoTime)
    found->second.jammed_since = time;
}

void Sources::clear() {
  table_.clear();
  retired_.clear();
  removed_at_ = ++revision_;
  next_expiry_ = kNoTime;
}

std::uint64_t Sources::seen_at(std::string_view cursor) const {
  std::uint64_t revision = 0;
  if (cursor.starts_with(run_)) {
    std::from_chars(cursor.data() + run_.size(), cursor.data() + cursor.size(), revision);
  }
  return revision >= removed_at_ && revision <= revision_ ? revision : 0;
}

}  // namespace ldv::server
