#include "mqtt/retained_sources.h"

#include <utility>

#include "core/archive.h"

namespace ldv::mqtt {
namespace {

constexpr ArchiveFormat kRetainedFormat = {"LDVRETAIN", 1, "a list of retained topics"};
// What comes beyond these is published all the same, and stays on the broker.
constexpr std::size_t kMostSources = 100'000;
constexpr std::size_t kMostTopicsEach = 16;

}  // namespace

void RetainedSources::note_heard(std::string_view source, const std::string& topic, Time now) {
  auto found = sources_.find(source);
  if (found == sources_.end()) {
    if (sources_.size() >= kMostSources) return;
    found = sources_.emplace(source, Source()).first;
    ++revision_;
  }
  auto& [name, known] = *found;
  known.heard = now;
  departures_.remove(name);
  if (!topic.empty() && known.topics.size() < kMostTopicsEach &&
      known.topics.insert(topic).second) {
    ++revision_;
  }
}

void RetainedSources::note_departure(const std::string& camera) {
  std::vector<std::string> leaving;
  if (sources_.contains(camera)) leaving.push_back(camera);
  for (auto zone = sources_.lower_bound(camera + '/');
       zone != sources_.end() && zone->first.starts_with(camera + '/'); ++zone) {
    leaving.push_back(zone->first);
  }
  for (const std::string& source : leaving) {
    if (!sources_.contains(source)) continue;
    const auto first = departures_.add(source, sources_.size() - departures_.size());
    if (first) let_go(sources_.find(*first));
  }
}

std::vector<RetainedSources::Gone> RetainedSources::take_gone(Time now) {
  if (now >= sweep_at_) {
    sweep_at_ = now + kHour;
    for (auto next = sources_.begin(); next != sources_.end();) {
      const auto source = next++;
      if (now - source->second.heard >= Departures::kLongGone &&
          (silence_counts_ || departures_.contains(source->first))) {
        let_go(source);
      }
    }
  }
  return std::exchange(gone_, {});
}

void RetainedSources::let_go(Table::iterator source) {
  departures_.remove(source->first);
  gone_.push_back({source->first, std::move(source->second.topics)});
  sources_.erase(source);
  ++revision_;
}

std::string RetainedSources::save(Time now) const {
  ArchiveWriter archive(kRetainedFormat);
  archive.put(static_cast<std::uint32_t>(sources_.size()));
  for (const auto& [name, source] : sources_) {
    archive.put_bytes(name);
    archive.put(std::max<Time>(now - source.heard, 0));
    archive.put(static_cast<std::uint8_t>(source.topics.size()));
    for (const std::string& topic : source.topics) archive.put_bytes(topic);
  }
  return std::move(archive).finish();
}

void RetainedSources::load(std::string_view bytes, Time now) {
  ArchiveReader archive(bytes, kRetainedFormat);
  Table sources;
  for (auto left = archive.get<std::uint32_t>(); left > 0; --left) {
    Source& source = sources[std::string(archive.get_bytes())];
    source.heard = now - archive.get<Time>(0, kMaxTime);
    for (auto topics = archive.get<std::uint8_t>(); topics > 0; --topics) {
      source.topics.emplace(archive.get_bytes());
    }
  }
  sources_ = std::move(sources);
}

}  // namespace ldv::mqtt
