#include "server/outages.h"

#include <algorithm>

#include "core/archive.h"

namespace ldv::server {
namespace {

constexpr ArchiveFormat kOutagesFormat = {"LDVOUTAG", 1, "a list of failing sources"};
constexpr std::size_t kMaxOutages = 100'000;
constexpr Time kOutageSeenStep = 24 * kHour;
constexpr Time kOutageRetention = 30 * kOutageSeenStep;
constexpr Time kKeepOutagesEvery = 2 * kSecond;

}  // namespace

Outages::Outages(StateFile file) : file_(std::move(file)) {
  file_->load([this](std::string_view bytes) { load(bytes); });
}

Outages::~Outages() {
  saving_.wait();
  if (file_ && unsaved_) file_->save(save());
}

Time Outages::since(std::string_view source, bool frozen) const {
  const auto found = outages_.find(source);
  const bool goes_on = found != outages_.end() && (frozen || !found->second.in_doubt);
  return goes_on ? found->second.since : kNoTime;
}

void Outages::note_failing(std::string_view source, Time since, bool frozen, Time now) {
  auto found = outages_.find(source);
  if (found == outages_.end()) {
    if (outages_.size() >= kMaxOutages) return;
    found = outages_.emplace(source, Outage{since, now, frozen}).first;
    unsaved_ = true;
  }
  Outage& outage = found->second;
  if (std::exchange(outage.in_doubt, false)) outage.is_of_earlier_run = false;
  // `since` moves when the wall clock is set.
  if (std::abs(since - outage.since) > kSecond || std::abs(now - outage.seen) > kOutageSeenStep ||
      frozen != outage.frozen) {
    outage = {since, now, frozen, outage.is_of_earlier_run};
    unsaved_ = true;
  }
}

void Outages::note_working(std::string_view source) {
  const auto found = outages_.find(source);
  if (found == outages_.end()) return;
  Outage& outage = found->second;
  if (outage.frozen && outage.is_of_earlier_run && !std::exchange(outage.in_doubt, true)) return;
  outages_.erase(found);
  unsaved_ = true;
}

void Outages::note_restart() {
  for (auto& [source, outage] : outages_) outage.is_of_earlier_run = true;
}

void Outages::keep(Time now) {
  if (std::abs(now - kept_at_) < kKeepOutagesEvery || saving_.is_running()) return;
  kept_at_ = now;
  std::erase_if(outages_,
                [&](const auto& entry) { return now - entry.second.seen > kOutageRetention; });
  if (!file_ || !unsaved_.exchange(false)) return;
  saving_.start([this, bytes = save()](const std::stop_token&) {
    if (!file_->save(bytes)) unsaved_ = true;
  });
}

void Outages::load(std::string_view bytes) {
  ArchiveReader archive(bytes, kOutagesFormat);
  decltype(outages_) loaded;
  for (auto count = archive.get<std::uint32_t>(0, kMaxOutages); count > 0; --count) {
    Outage& outage = loaded[std::string(archive.get_bytes())];
    outage.since = archive.get<Time>(-kMaxTime, kMaxTime);
    outage.seen = archive.get<Time>(-kMaxTime, kMaxTime);
    outage.frozen = archive.get<std::uint8_t>() != 0;
  }
  outages_ = std::move(loaded);
  note_restart();
}

std::string Outages::save() const {
  ArchiveWriter archive(kOutagesFormat);
  archive.put<std::uint32_t>(outages_.size());
  for (const auto& [source, outage] : outages_) {
    archive.put_bytes(source);
    archive.put(outage.since);
    archive.put(outage.seen);
    archive.put<std::uint8_t>(outage.frozen ? 1 : 0);
  }
  return std::move(archive).finish();
}

}  // namespace ldv::server
