#include "alert/baseline.h"

#include <algorithm>

#include "core/archive.h"

namespace ldv::alert {
namespace {

constexpr ArchiveFormat kBaselineFormat = {"LDVUSUAL", 1, "a baseline"};

// The difference, without the digits that are only an artefact of binary: 0.7 - 0.4 is 0.3.
double difference(double value, double usual) {
  constexpr double kScale = 1e12;
  const double exact = value - usual;
  const double tidy = std::round(exact * kScale) / kScale;
  return std::abs(tidy - exact) <= 1e-15 * std::max(std::abs(value), std::abs(usual)) ? tidy
                                                                                      : exact;
}

}  // namespace

ReadingBatch Baseline::process(const ReadingBatch& in, Time now) {
  AttributesBuilder attributes;
  for (std::size_t i = 0; i < in.size(); ++i) {
    Reading reading = in[i];
    const auto usual = observe(reading, reading.time != kNoTime ? reading.time : now);
    attributes.clear();
    for (const auto& [name, value] : reading.attributes) {
      if (name != "usual" && name != "excess") attributes.add(name, value);
    }
    const bool comparable = usual && std::isfinite(reading.value);
    attributes.add("usual", usual ? Value(*usual) : Null())
        .add("excess", comparable ? Value(difference(reading.value, *usual)) : Null());
    reading.attributes = attributes.view();
    out_.add(reading);
  }
  ReadingBatch out = out_.take();
  out.log_time = in.log_time;
  out.caught_up = in.caught_up;
  return out;
}

std::optional<double> Baseline::observe(const Reading& reading, Time time) {
  if (time == kNoTime) {
    tally_.drop("no-time", [] {
      return "a reading has no time, so nothing is usual for it. Set time-field or interval on "
             "ldvparse.";
    });
    return std::nullopt;
  }
  if (sources_.size() > kMostSources) make_room();
  Source& source = sources_[std::string(reading.source)];
  source.heard = ++readings_;
  return source.profile.observe(time + zone_.offset_at(time), reading.value);
}

void Baseline::make_room() {
  std::vector<std::uint64_t> heard;
  heard.reserve(sources_.size());
  for (const auto& [name, source] : sources_) heard.push_back(source.heard);
  const auto limit = heard.begin() + kMostSources / 10;
  std::ranges::nth_element(heard, limit);
  tally_.drop(
      "forgotten",
      [] {
        return "there are over " + std::to_string(kMostSources) +
               " sources, so those that have been silent longest are forgotten.";
      },
      std::erase_if(sources_, [&](const auto& entry) { return entry.second.heard < *limit; }));
}

std::string Baseline::save() const {
  ArchiveWriter archive(kBaselineFormat);
  archive.put(static_cast<std::uint32_t>(sources_.size()));
  for (const auto& [name, source] : sources_) {
    archive.put_bytes(name);
    source.profile.save(archive);
  }
  return std::move(archive).finish();
}

void Baseline::load(std::string_view bytes) {
  ArchiveReader archive(bytes, kBaselineFormat);
  std::unordered_map<std::string, Source> sources;
  for (auto left = archive.get<std::uint32_t>(); left > 0; --left) {
    const std::string name(archive.get_bytes());
    sources[name] = {Profile::load(archive), ++readings_};
  }
  sources_ = std::move(sources);
}

}  // namespace ldv::alert
