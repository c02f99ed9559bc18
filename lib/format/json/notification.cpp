#include "format/json/notification.h"

#include "format/json/json_text.h"

namespace ldv::format {
namespace {

void open_with_time(std::string& out, Time time) {
  out += "{\"time\":";
  if (time == kNoTime) {
    out += "null";
  } else {
    append_seconds(out, time);
  }
}

// `,"name":[…]`, with `append_item` called for each item.
template <typename Items, typename AppendItem>
void append_list(std::string& out, std::string_view name, const Items& items,
                 AppendItem append_item) {
  out.append(",\"").append(name).append("\":[");
  for (const auto& item : items) {
    append_item(item);
    out += ',';
  }
  if (!items.empty()) out.pop_back();
  out += ']';
}

void append_rows(std::string& out, std::string_view name, std::span<const Row> rows,
                 const AttributeChoice& attributes) {
  append_list(out, name, rows, [&](const Row& row) {
    out += "{\"source\":";
    append_json_string(out, row.source.view());
    out += ",\"value\":";
    append_number(out, row.value);
    attributes.for_each(row.attributes.view(), [&](std::string_view key, const Value& value) {
      append_json_member(out, key, value);
    });
    out += '}';
  });
}

}  // namespace

void append_notification(std::string& out, const Notification& notification,
                         const AttributeChoice& attributes, const std::vector<Row>* rows) {
  open_with_time(out, notification.time);
  out += ",\"seq\":";
  append_number(out, static_cast<double>(notification.seq));
  append_rows(out, "set", notification.set, attributes);
  append_list(out, "removed", notification.removed,
              [&](const SharedText& source) { append_json_string(out, source.view()); });
  if (rows != nullptr) append_rows(out, "rows", *rows, attributes);
  out += '}';
}

void append_state(std::string& out, Time time, std::span<const Row> rows,
                  const AttributeChoice& attributes) {
  open_with_time(out, time);
  append_rows(out, "rows", rows, attributes);
  out += '}';
}

void append_event(std::string& out, const WindowEvent& event) {
  open_with_time(out, event.time);
  append_json_member(out, "event", event.name());
  append_json_member(out, "source", event.source.view());
  out += '}';
}

}  // namespace ldv::format
