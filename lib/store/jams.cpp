#include "store/jams.h"

#include <set>

#include "format/csv/csv_table.h"

namespace ldv::store {
namespace {

std::optional<double> peak_of(const Jam& jam) {
  return std::isfinite(jam.peak) ? std::optional(jam.peak) : std::nullopt;
}

template <typename... Values>
void remove_jams(Database& database, const std::string& which, const Values&... values) {
  Statement(database, "DELETE FROM ldv_pictures WHERE jam IN (SELECT number FROM ldv_jams WHERE " +
                          which + ")")
      .with(values...)
      .run();
  Statement(database, "DELETE FROM ldv_jams WHERE " + which).with(values...).run();
}

}  // namespace

void log_jam(Database& database, std::int64_t dataset, const Jam& jam) {
  // An alert that was left open at the end of a recording meets that recording's start again.
  if (!jam.is_open && jam.until < jam.began) return;
  // A second analysis of a recording may see the same jam a little earlier or later.
  const std::string own = "dataset = ?1 AND source = ?2 AND began ";
  if (Statement(database,
                "SELECT 1 FROM ldv_jams WHERE " + own + "!= ?3 AND began < ?4 AND until > ?3")
          .with(dataset, jam.source, jam.began, jam.until)
          .run()) {
    return remove_jams(database, own + "= ?3 AND open", dataset, jam.source, jam.began);
  }
  Statement(database, "UPDATE ldv_jams SET open = FALSE WHERE " + own + "< ?3 AND open")
      .with(dataset, jam.source, jam.began)
      .run();
  const auto number = Statement(database, R"(
INSERT INTO ldv_jams VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (dataset, source, began) DO UPDATE
  SET until = excluded.until, open = FALSE, peak = excluded.peak
  WHERE open IS NOT FALSE AND NOT excluded.open
ON CONFLICT DO NOTHING RETURNING number)")
                          .with(dataset, jam.id, jam.source, jam.name, jam.carriageway, jam.began,
                                jam.until, std::int64_t{jam.is_open}, peak_of(jam))
                          .run();
  if (!number || jam.picture.empty()) return;
  Statement add(database, "INSERT OR IGNORE INTO ldv_pictures VALUES (?, ?)");
  add.with(*number).bind_bytes(2, jam.picture);
  add.run();
}

void prolong_jams(Database& database, std::int64_t dataset, const std::vector<Jam>& open,
                  Time now) {
  if (open.empty()) return;
  Statement prolong(
      database,
      "UPDATE ldv_jams SET open = TRUE, until = max(until, ?), peak = coalesce(?, peak) "
      "WHERE dataset = ? AND source = ? AND began = ? AND open IS NOT FALSE");
  for (const Jam& jam : open) prolong.with(now, peak_of(jam), dataset, jam.source, jam.began).run();
}

void end_other_jams(Database& database, std::int64_t dataset, const std::vector<Jam>& open) {
  std::set<std::string_view> going_on;
  for (const Jam& jam : open) going_on.insert(jam.source);
  std::vector<std::int64_t> others;
  Statement rows(database, "SELECT number, source FROM ldv_jams WHERE dataset = ? AND open");
  for (rows.with(dataset); rows.step();) {
    if (!going_on.contains(rows.text(1))) others.push_back(rows.integer(0));
  }
  Statement end(database, "UPDATE ldv_jams SET open = NULL WHERE number = ?");
  for (const std::int64_t number : others) end.with(number).run();
}

void end_unheard_jams(Database& database, std::int64_t dataset, Time now) {
  Statement(
      database,
      "UPDATE ldv_jams SET open = FALSE WHERE dataset = ? AND open IS NOT FALSE AND until < ?")
      .with(dataset, now - kLongestUnheardJam)
      .run();
}

void remove_jams_before(Database& database, std::int64_t dataset, Time time) {
  remove_jams(database, "dataset = ?1 AND began < ?2 AND until < ?2", dataset, time);
}

std::vector<Jam> find_jams(Snapshot& snapshot, const Selection& selection, std::int64_t most) {
  std::vector<Jam> jams;
  if (!snapshot.has_jams_and_quarters) return jams;
  Statement row(snapshot.database,
                "SELECT id, source, name, carriageway, began, until, open, peak FROM ldv_jams "
                "WHERE dataset = ?1 AND began < ?4 AND (until + open * ?6 > ?3 OR until > ?3 OR "
                "began >= ?3) AND " +
                    Selection::covers("source") + " ORDER BY began DESC, source LIMIT ?5");
  row.with(snapshot.dataset.id, selection.source, selection.since, selection.until, most,
           kLongestUnheardJam);
  const auto text = [&](int column) { return std::string(row.text(column)); };
  while (row.step()) {
    jams.push_back({text(0), text(1), text(2), text(3), "", row.integer(4), row.integer(5),
                    row.integer(6) != 0, row.is_null(7) ? HUGE_VAL : row.number(7)});
  }
  return jams;
}

std::optional<std::string> picture_of_jam(Snapshot& snapshot, const std::string& id) {
  if (!snapshot.has_jams_and_quarters) return std::nullopt;
  Statement row(snapshot.database,
                "SELECT bytes FROM ldv_jams LEFT JOIN ldv_pictures ON jam = number "
                "WHERE id = ? AND dataset = ?");
  if (!row.with(id, snapshot.dataset.id).step()) return std::nullopt;
  return std::string(row.bytes(0));
}

std::string jams_as_csv(const std::vector<Jam>& jams, const format::TimeReader& zone) {
  format::CsvTable table("id,source,name,began,ended,duration,peak", zone);
  for (const Jam& jam : jams) {
    table.text(jam.id).text(jam.source).text(jam.name).time(jam.began);
    table.time(jam.is_open ? kNoTime : jam.until).number(to_seconds(jam.until - jam.began));
    table.number(jam.peak).end_row();
  }
  return std::move(table).finish();
}

}  // namespace ldv::store
