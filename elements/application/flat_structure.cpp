#include "elements/application/flat_structure.h"

#include <cmath>
#include <optional>

#include "core/handle.h"

namespace ldv::gst {
namespace {

// Nothing unless it is one of the three kinds of sequence that elements post.
std::optional<std::vector<const GValue*>> items_of(const GValue* value) {
  std::vector<const GValue*> items;
  if (GST_VALUE_HOLDS_ARRAY(value)) {
    for (guint i = 0; i < gst_value_array_get_size(value); ++i) {
      items.push_back(gst_value_array_get_value(value, i));
    }
  } else if (GST_VALUE_HOLDS_LIST(value)) {
    for (guint i = 0; i < gst_value_list_get_size(value); ++i) {
      items.push_back(gst_value_list_get_value(value, i));
    }
  } else if (g_str_equal(G_VALUE_TYPE_NAME(value), "GValueArray")) {
    // By name, since its macro is deprecated. The element level uses it.
    const auto* array = static_cast<const GValueArray*>(g_value_get_boxed(value));
    for (guint i = 0; array != nullptr && i < array->n_values; ++i) {
      items.push_back(&array->values[i]);
    }
  } else {
    return std::nullopt;
  }
  return items;
}

}  // namespace

void FlatStructure::add_fields(const std::string& prefix, const GstStructure* structure) {
  for (gint i = 0; structure != nullptr && i < gst_structure_n_fields(structure); ++i) {
    const char* name = gst_structure_nth_field_name(structure, i);
    add_value(prefix + name, gst_structure_get_value(structure, name));
  }
}

void FlatStructure::add_value(const std::string& name, const GValue* value) {
  if (GST_VALUE_HOLDS_STRUCTURE(value))
    return add_fields(name + '.', gst_value_get_structure(value));
  const auto items = items_of(value);
  if (!items) return add_scalar(name, value);
  for (std::size_t i = 0; i < items->size(); ++i) {
    add_value(name + '.' + std::to_string(i), (*items)[i]);
  }
}

void FlatStructure::add_scalar(const std::string& name, const GValue* value) {
  if (GST_VALUE_HOLDS_FRACTION(value)) {
    const double numerator = gst_value_get_fraction_numerator(value);
    return add_number(name, numerator / gst_value_get_fraction_denominator(value));
  }
  if (GST_VALUE_HOLDS_DATE_TIME(value) && g_value_get_boxed(value) != nullptr) {
    auto* time = static_cast<GstDateTime*>(g_value_get_boxed(value));
    return add_text(name, own(gst_date_time_to_iso8601_string(time)).get());
  }
  switch (G_TYPE_FUNDAMENTAL(G_VALUE_TYPE(value))) {
    case G_TYPE_BOOLEAN:
      return add(name, g_value_get_boolean(value) ? "true" : "false", Kind::kBoolean);
    case G_TYPE_STRING:
      return add_text(name, g_value_get_string(value));
    case G_TYPE_ENUM:
    case G_TYPE_FLAGS:
      return add_text(name, own(gst_value_serialize(value)).get());
    case G_TYPE_DOUBLE:
      return add_number(name, g_value_get_double(value));
    case G_TYPE_FLOAT:
      return add_number(name, g_value_get_float(value));
    case G_TYPE_CHAR:
    case G_TYPE_UCHAR:
    case G_TYPE_INT:
    case G_TYPE_UINT:
    case G_TYPE_LONG:
    case G_TYPE_ULONG:
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
      return add(name, own(g_strdup_value_contents(value)).get(), Kind::kNumber);
    default:
      return;
  }
}

void FlatStructure::add_number(const std::string& name, double number) {
  if (std::isfinite(number)) return add(name, to_text(number), Kind::kNumber);
  add(name, {}, Kind::kNull);
}

void FlatStructure::add_text(const std::string& name, const char* text) {
  if (text == nullptr) return add(name, {}, Kind::kNull);
  add(name, own(g_utf8_make_valid(text, -1)).get(), Kind::kText);
}

void FlatStructure::add(const std::string& name, std::string text, Kind kind) {
  const std::string& kept_name = texts_.emplace_back(name);
  fields_.push_back({kept_name, texts_.emplace_back(std::move(text)), kind});
}

}  // namespace ldv::gst
