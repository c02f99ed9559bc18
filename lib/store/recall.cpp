#include "store/recall.h"

#include "store/shapes.h"

namespace ldv::store {

std::vector<ReadingBatch> recall(Snapshot& snapshot, const Selection& selection, Time step,
                                 std::int64_t most) {
  Statement row(snapshot.database,
                "SELECT name, time, value, shape, own FROM (SELECT * FROM ldv_readings "
                "WHERE time >= ?3 AND time < ?4 AND source IN (" +
                    Selection::source_ids() +
                    ") ORDER BY time DESC LIMIT ?5) CROSS JOIN ldv_sources ON id = source "
                    "ORDER BY time, version");
  row.with(snapshot.dataset.id, selection.source, selection.since, selection.until, most);
  ShapeReader shapes(snapshot.database);
  std::vector<ReadingBatch> batches;
  ReadingsBuilder readings;
  AttributesBuilder others;
  for (Time end = kNoTime; row.step();) {
    Reading reading{row.text(0), kNoSeq, row.integer(1), row.is_null(2) ? kNoValue : row.number(2),
                    shapes.attributes(row.integer(3), row.text(4))};
    if (is_absent(reading.value) && reading.attributes.find("value") == Value(Null())) {
      others.clear();
      for (const auto& [name, value] : reading.attributes) {
        if (name != "value") others.add(name, value);
      }
      reading.value = kNullValue;
      reading.attributes = others.view();
    }
    if (readings.size() > 0 && (reading.time > end || readings.full())) {
      batches.push_back(readings.take());
    }
    if (readings.size() == 0) end = reading.time + step;
    readings.add(reading);
  }
  if (readings.size() > 0) batches.push_back(readings.take());
  return batches;
}

}  // namespace ldv::store
