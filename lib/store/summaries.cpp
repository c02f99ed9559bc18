#include "store/summaries.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "format/time/local_time.h"
#include "store/quarters.h"
#include "store/shapes.h"

namespace ldv::store {
namespace {

using Periods = std::vector<Summary>;

class Summariser {
 public:
  Summariser(Snapshot& snapshot, const SummarySpec& spec)
      : snapshot_(snapshot),
        spec_(spec),
        by_quarters_(spec.every > 0 && spec.every % kQuarterHour == 0),
        history_(snapshot.database,
                 "SELECT " + columns() +
                     " FROM ldv_history WHERE source = ? AND time >= ? AND time < ?") {
    if (spec.field != "value") {
      field_.emplace(snapshot.database, spec.field);
    } else if (by_quarters_ && snapshot.has_jams_and_quarters) {
      quarters_.emplace(snapshot.database);
    }
  }

  void run(const std::function<void(SourceSummaries)>& take) {
    std::unordered_map<std::int64_t, Periods> recent = read_recent();
    Statement sources(snapshot_.database, std::string("SELECT id, name, ") +
                                              (quarters_ ? "id NOT IN ldv_unsummed" : "FALSE") +
                                              " FROM ldv_sources WHERE dataset = ?1 AND " +
                                              Selection::covers("name") + " ORDER BY name");
    for (sources.with(snapshot_.dataset.id, spec_.source); sources.step();) {
      const std::int64_t id = sources.integer(0);
      Periods periods = read_moved(id, sources.integer(2) != 0);
      for (const Summary& summary : recent[id]) append(periods, summary);
      put_in_order(periods);
      rows_ += periods.size();
      if (!periods.empty()) take({id, std::string(sources.text(1)), std::move(periods)});
    }
  }

 private:
  std::string columns() const {
    return spec_.field == "value" ? "time, value, NULL, NULL" : "time, NULL, shape, own";
  }

  // That table has no index, so it is read once for all sources.
  std::unordered_map<std::int64_t, Periods> read_recent() {
    std::unordered_map<std::int64_t, Periods> recent;
    Statement rows(snapshot_.database,
                   "SELECT " + columns() +
                       ", source FROM ldv_recent WHERE time >= ?3 AND time < ?4 AND source IN (" +
                       Selection::source_ids() + ")");
    rows.with(snapshot_.dataset.id, spec_.source, spec_.since, spec_.until);
    while (rows.step()) append(recent[rows.integer(4)], reading_in(rows));
    return recent;
  }

  Periods read_moved(std::int64_t source, bool is_summed) {
    Periods periods;
    const auto add_readings = [&](Time since, Time until) {
      for (history_.with(source, since, until); history_.step();) {
        append(periods, reading_in(history_));
      }
    };
    const Time first = round_up(spec_.since, kQuarterHour);
    const Time end = format::round_down(spec_.until, kQuarterHour);
    if (!quarters_ || !is_summed || first >= end) {
      add_readings(spec_.since, spec_.until);
      return periods;
    }
    add_readings(spec_.since, first);
    for (const auto& [time, readings, count, sum, min, max] : quarters_->read(source, first, end)) {
      append(periods, {period_of(time), readings, count, sum, min, max});
    }
    add_readings(end, spec_.until);
    return periods;
  }

  Summary reading_in(const Statement& row) {
    const Time time = period_of(row.integer(0));
    std::optional<double> value;
    if (field_) {
      value = field_->number(row.integer(2), row.text(3));
    } else if (!row.is_null(1)) {
      value = row.number(1);
    }
    return value ? Summary{time, 1, 1, *value, *value, *value} : Summary{time, 1};
  }

  // Asking the zone takes longer than reading a row, and all sources ask about the same quarters.
  Time period_of(Time time) {
    if (!by_quarters_)
      return spec_.every > 0 ? format::period_of(time, spec_.every, spec_.zone) : time;
    const Time quarter = format::round_down(time, kQuarterHour);
    auto& [known, period] = known_[static_cast<std::size_t>(quarter / kQuarterHour) % kKnown];
    if (known != quarter) period = format::period_of(known = quarter, spec_.every, spec_.zone);
    return period;
  }

  void append(Periods& periods, const Summary& summary) const {
    if (!periods.empty()) {
      if (Summary& last = periods.back(); last.time == summary.time) return last.add(summary);
    }
    periods.push_back(summary);
    if (rows_ + periods.size() <= spec_.most_rows) return;
    throw Error(Error::Kind::kLimit,
                "that is over " + std::to_string(spec_.most_rows) +
                    " rows. Ask for one source, a shorter time or a longer period as in every=1d, "
                    "or use ldv export.");
  }

  // Readings may have been stored late.
  void put_in_order(Periods& periods) const {
    const auto is_not_before = [](const Summary& a, const Summary& b) { return a.time >= b.time; };
    if (std::adjacent_find(periods.begin(), periods.end(), is_not_before) == periods.end()) return;
    std::ranges::sort(periods, {}, &Summary::time);
    Periods merged;
    for (const Summary& summary : periods) append(merged, summary);
    periods = std::move(merged);
  }

  static constexpr std::size_t kKnown = 8192;

  Snapshot& snapshot_;
  const SummarySpec& spec_;
  bool by_quarters_;
  Statement history_;
  std::optional<QuarterReader> quarters_;
  std::optional<NumberReader> field_;
  std::vector<std::pair<Time, Time>> known_{kKnown, {kNoTime, kNoTime}};
  std::size_t rows_ = 0;  // That have been given.
};

}  // namespace

void Summary::add(const Summary& other) {
  readings += other.readings;
  count += other.count;
  sum += other.sum;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

void summarise(Snapshot& snapshot, const SummarySpec& spec,
               const std::function<void(SourceSummaries)>& take) {
  Summariser(snapshot, spec).run(take);
}

}  // namespace ldv::store
