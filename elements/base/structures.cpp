#include "elements/base/structures.h"

namespace ldv::gst {
namespace {

Handle<gchar> valid_utf8(std::string_view text) {
  return own(g_utf8_make_valid(text.empty() ? "" : text.data(), std::ssize(text)));
}

// `fill` sets a value of type `type` from an item.
template <typename Items, typename Fill>
void set_items(GstStructure* fields, const char* name, Items& items, GType type, Fill fill) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, items.size());
  for (auto& item : items) {
    GValue value = G_VALUE_INIT;
    fill(g_value_init(&value, type), item);
    gst_value_array_append_and_take_value(&array, &value);
  }
  gst_structure_take_value(fields, name, &array);
}

}  // namespace

void set_field(GstStructure* fields, std::string_view name, const Value& value) {
  const auto key = valid_utf8(name);
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    gst_structure_set(fields, key.get(), G_TYPE_STRING, valid_utf8(*text).get(), nullptr);
  } else if (const auto* number = std::get_if<double>(&value)) {
    gst_structure_set(fields, key.get(), G_TYPE_DOUBLE, *number, nullptr);
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    gst_structure_set(fields, key.get(), G_TYPE_BOOLEAN, static_cast<gboolean>(*flag), nullptr);
  }
}

void set_array(GstStructure* fields, const char* name, std::vector<Handle<GstStructure>> items) {
  set_items(fields, name, items, GST_TYPE_STRUCTURE,
            [](GValue* value, auto& item) { g_value_take_boxed(value, item.release()); });
}

void set_array(GstStructure* fields, const char* name, const std::vector<std::string_view>& texts) {
  set_items(fields, name, texts, G_TYPE_STRING, [](GValue* value, std::string_view text) {
    g_value_take_string(value, valid_utf8(text).release());
  });
}

std::vector<const GValue*> items_of(const GstStructure* fields, const char* name, GType type) {
  std::vector<const GValue*> items;
  const GValue* array = gst_structure_get_value(fields, name);
  if (array == nullptr || !GST_VALUE_HOLDS_ARRAY(array)) return items;
  for (guint i = 0; i < gst_value_array_get_size(array); ++i) {
    const GValue* item = gst_value_array_get_value(array, i);
    if (G_VALUE_HOLDS(item, type)) items.push_back(item);
  }
  return items;
}

Handle<GstStructure> to_structure(const char* name, const Reading& reading) {
  auto fields = own(gst_structure_new_empty(name));
  set_field(fields.get(), "source", reading.source);
  if (reading.seq != kNoSeq) {
    gst_structure_set(fields.get(), "seq", G_TYPE_INT64, gint64{reading.seq}, nullptr);
  }
  if (reading.time != kNoTime) set_field(fields.get(), "time", to_seconds(reading.time));
  if (std::isfinite(reading.value)) set_field(fields.get(), "value", reading.value);
  for (const auto& [key, value] : reading.attributes) set_field(fields.get(), key, value);
  return fields;
}

}  // namespace ldv::gst
