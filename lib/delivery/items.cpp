#include "delivery/items.h"

#include "format/encoder.h"

namespace ldv::delivery {

std::string subject_of(const Reading& reading) {
  return to_text(reading.field("topic")).append(1, '\0').append(reading.source);
}

std::string json_of(const Reading& reading) {
  std::string json;
  format::append_json_reading(json, reading);
  return json;
}

void for_each_row(const Notification& change, const std::function<void(const Reading&)>& visit) {
  // A view has one row for a source whatever the topic, and a row that has left has no topic.
  const auto visit_row = [&](std::string_view source, double value, AttributesBuilder& attributes) {
    visit({source, kNoSeq, change.time, value, attributes.view()});
  };
  for (const Row& row : change.set) {
    AttributesBuilder attributes;
    attributes.add("topic", std::string_view("view")).add_missing(row.attributes.view());
    visit_row(row.source.view(), row.value, attributes);
  }
  AttributesBuilder removed;
  removed.add("topic", std::string_view("view")).add("removed", true);
  for (const SharedText& source : change.removed) visit_row(source.view(), kNullValue, removed);
}

bool is_removed_row(const Reading& reading) { return reading.field("removed") == Value(true); }

}  // namespace ldv::delivery
