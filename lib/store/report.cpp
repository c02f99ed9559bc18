#include "store/report.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "store/jams.h"
#include "store/quarters.h"
#include "store/summaries.h"

namespace ldv::store {
namespace {

// A quarter of an hour counts by the share of its readings that have a value. A camera may be
// polled seldom, so the same share holds through a short silence after it.
class Uptime {
 public:
  void add(const Summary& quarter) {
    if (first_ == kNoTime) first_ = end_ = quarter.time;
    worked_ = worked_until(quarter.time);
    share_ = static_cast<double>(quarter.count) / static_cast<double>(quarter.readings);
    worked_ += share_ * kQuarterHour;
    end_ = quarter.time + kQuarterHour;
  }

  Time end() const { return end_; }
  double share_until(Time time) const {
    return first_ == kNoTime ? 0 : worked_until(time) / static_cast<double>(time - first_);
  }

 private:
  double worked_until(Time time) const {
    return worked_ + (time - end_ <= kHour ? share_ * static_cast<double>(time - end_) : 0);
  }

  Time first_ = kNoTime;
  Time end_ = kNoTime;
  double share_ = 0;
  double worked_ = 0;
};

}  // namespace

std::vector<Place> report(Snapshot& snapshot, const Selection& selection) {
  struct Entry {
    Place place{.mean = HUGE_VAL};
    Uptime uptime;
  };
  std::map<std::string, Entry> entries;
  Time end = kNoTime;
  Statement name(snapshot.database,
                 "SELECT fixed ->> 'name' FROM ldv_shapes WHERE id = "
                 "(SELECT id FROM ldv_shapes WHERE source = ? ORDER BY until DESC, id DESC)");
  summarise(snapshot, {selection, kQuarterHour, format::TimeReader()},
            [&](const SourceSummaries& source) {
              auto& [place, uptime] = entries[source.source];
              Summary all;
              for (const Summary& quarter : source.periods) {
                all.add(quarter);
                uptime.add(quarter);
              }
              place.mean = all.mean();
              if (name.with(source.id).step()) place.name = name.text(0);
              end = std::max(end, uptime.end());
            });
  for (const Jam& jam : find_jams(snapshot, selection)) {
    if (jam.until < selection.since) continue;
    Place& place = entries[jam.source].place;
    if (place.name.empty()) place.name = jam.name;
    ++place.jams;
    place.jammed += std::min(jam.until, selection.until) - std::max(jam.began, selection.since);
  }

  std::vector<Place> places;
  for (auto& [source, entry] : entries) {
    entry.place.source = source;
    entry.place.uptime = entry.uptime.share_until(end);
    places.push_back(std::move(entry.place));
  }
  std::ranges::stable_sort(places, std::greater(), [](const Place& place) {
    return std::tuple(place.jammed, std::isfinite(place.mean), place.mean);
  });
  return places;
}

}  // namespace ldv::store
