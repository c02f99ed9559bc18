#include "elements/vision/congestion_meta.h"

#include <algorithm>
#include <array>

#include "elements/base/structures.h"
#include "ldv/congestion.h"
#include "vision/sensor/outlines.h"

namespace ldv::gst {
namespace {

constexpr const char* kMetaName = LDV_CONGESTION_META_NAME;

void set_polygon(GstStructure* fields, const std::vector<vision::Point>& polygon) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, 2 * polygon.size());
  for (const vision::Point& point : polygon) {
    for (const double coordinate : {point.x, point.y}) {
      GValue number = G_VALUE_INIT;
      g_value_set_double(g_value_init(&number, G_TYPE_DOUBLE), coordinate);
      gst_value_array_append_and_take_value(&array, &number);
    }
  }
  gst_structure_take_value(fields, "polygon", &array);
}

Handle<GstStructure> fields_of(const vision::Carriageway& carriageway,
                               const vision::SensorRules& rules) {
  auto fields = own(gst_structure_new_empty("carriageway"));
  set_field(fields.get(), "carriageway", carriageway.measure.carriageway);
  set_field(fields.get(), "value", carriageway.measure.value);
  set_field(fields.get(), "level", vision::level_of(carriageway.measure.value, rules));
  set_field(fields.get(), "heading-x", carriageway.heading.x);
  set_field(fields.get(), "heading-y", carriageway.heading.y);
  set_polygon(fields.get(), vision::outline_round(carriageway.road.view()));
  return fields;
}

Handle<GstStructure> fields_of(const vision::Box& box) {
  auto fields = own(gst_structure_new_empty("vehicle"));
  const auto corner = [&](double right, double down) {
    return vision::Point{(box.x + right * box.width) / vision::kFineWidth,
                         (box.y + down * box.height) / vision::kFineHeight};
  };
  set_polygon(fields.get(),
              {corner(-0.5, -0.5), corner(0.5, -0.5), corner(0.5, 0.5), corner(-0.5, 0.5)});
  return fields;
}

// What is of a camera's whole view: its road, its carriageways and the vehicles that have stopped.
void set_road(GstStructure* fields, const vision::Sensor& sensor) {
  std::vector<Handle<GstStructure>> carriageways;
  for (const vision::Carriageway& one : sensor.carriageways())
    carriageways.push_back(fields_of(one, sensor.rules()));
  set_array(fields, "carriageways", std::move(carriageways));
  std::vector<Handle<GstStructure>> stopped;
  for (const vision::Box& box : sensor.stopped()) stopped.push_back(fields_of(box));
  set_array(fields, "stopped-vehicles", std::move(stopped));

  const vision::LumaPlane road = sensor.road();
  if (road.empty()) return;
  const auto cells = own(gst_buffer_new_memdup(road.row(0), road.width() * road.height()));
  gst_structure_set(fields, "road", GST_TYPE_BUFFER, cells.get(), "road-width", G_TYPE_INT,
                    road.width(), nullptr);
}

void set_outline(GstStructure* fields, const vision::Finding& finding,
                 const vision::Sensor& sensor) {
  for (const vision::Zone& zone : sensor.marking().zones) {
    if (zone.name == finding.zone) set_polygon(fields, zone.polygon);
  }
}

Handle<GstStructure> gather(
    const vision::Findings& findings, GstClockTime running_time,
    const std::function<void(GstStructure*, const vision::Finding&)>& add_to) {
  const auto busiest = std::ranges::max_element(findings, {}, [](const vision::Finding& finding) {
    return finding.measure ? finding.measure->value : -1;
  });
  auto fields = to_structure(*busiest, running_time);
  std::vector<Handle<GstStructure>> readings;
  for (const vision::Finding& finding : findings) {
    add_to(readings.emplace_back(to_structure(finding, running_time)).get(), finding);
  }
  set_array(fields.get(), "readings", std::move(readings));
  return fields;
}

// The readers below take nothing on trust: an application may have changed the structure.
std::string text_of(const GstStructure* fields, const char* name) {
  const char* text = gst_structure_get_string(fields, name);
  return text != nullptr ? text : "";
}

vision::Annotation::Source source_of(const GstStructure* fields, const char* name_field) {
  vision::Annotation::Source source{.name = text_of(fields, name_field),
                                    .status = text_of(fields, "status"),
                                    .level = text_of(fields, "level")};
  double value = 0;
  if (gst_structure_get_double(fields, "value", &value)) source.value = value;
  gst_structure_get_double(fields, "heading-x", &source.heading.x);
  gst_structure_get_double(fields, "heading-y", &source.heading.y);
  const auto numbers = items_of(fields, "polygon", G_TYPE_DOUBLE);
  for (std::size_t i = 1; i < numbers.size(); i += 2) {
    source.polygon.push_back({g_value_get_double(numbers[i - 1]), g_value_get_double(numbers[i])});
  }
  return source;
}

vision::LumaPlane road_of(const GstStructure* fields) {
  GstBuffer* cells = nullptr;
  int width = 0;
  gst_structure_get(fields, "road", GST_TYPE_BUFFER, &cells, nullptr);
  const auto owned = own(cells);
  if (!owned || !gst_structure_get_int(fields, "road-width", &width) || width <= 0) return {};
  vision::LumaPlane road(width, static_cast<int>(gst_buffer_get_size(cells) / width));
  if (!road.empty()) gst_buffer_extract(cells, 0, road.row(0), width * road.height());
  return road;
}

}  // namespace

void register_congestion_meta() {
  if (gst_meta_get_info(kMetaName) != nullptr) return;
  // With no tags, it is kept by videoconvert, videoscale and the like.
  std::array<const gchar*, 1> no_tags{};
  gst_meta_register_custom(kMetaName, no_tags.data(), nullptr, nullptr, nullptr);
}

Handle<GstStructure> to_structure(const vision::Finding& finding, GstClockTime running_time) {
  auto structure = own(gst_structure_new_empty(LDV_CONGESTION_MESSAGE_NAME));
  GstStructure* fields = structure.get();
  set_field(fields, "source", finding.source());
  gst_structure_set(fields, "seq", G_TYPE_INT64, gint64{finding.seq}, "running-time", G_TYPE_UINT64,
                    guint64{running_time}, nullptr);
  set_field(fields, "time", to_seconds(finding.time));
  set_field(fields, "topic", vision::kTopic);
  set_field(fields, "status", vision::status_name(finding.status));
  if (const auto& measure = finding.measure) {
    set_field(fields, "value", measure->value);
    set_field(fields, "level", finding.level);
    set_field(fields, "occupancy", measure->occupancy);
    if (const auto motion = measure->motion) set_field(fields, "motion", *motion);
    measure->for_each_count(
        [&](const char* name, const Value& value) { set_field(fields, name, value); });
  } else {
    set_field(fields, "detail", finding.detail);
  }
  if (!finding.zone.empty()) {
    set_field(fields, "camera", finding.camera->id);
    set_field(fields, "zone", finding.zone);
  }
  return structure;
}

Handle<GstStructure> meta_fields(const vision::Findings& findings, GstClockTime running_time,
                                 const vision::Sensor& sensor) {
  auto fields = gather(findings, running_time, [&](GstStructure* reading, const auto& finding) {
    set_outline(reading, finding, sensor);
  });
  set_road(fields.get(), sensor);
  return fields;
}

Handle<GstStructure> meta_fields(const vision::Findings& findings, GstClockTime running_time,
                                 const vision::SensorArray& sensors) {
  return gather(findings, running_time, [&](GstStructure* reading, const auto& finding) {
    const vision::Sensor* sensor = sensors.find(finding.camera->id);
    if (sensor == nullptr) return;
    set_outline(reading, finding, *sensor);
    set_road(reading, *sensor);
  });
}

Handle<GstBuffer> with_meta(Handle<GstBuffer> buffer, const GstStructure* fields) {
  buffer = own(gst_buffer_make_writable(buffer.release()));
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), kMetaName);
  if (meta == nullptr) meta = gst_buffer_add_custom_meta(buffer.get(), kMetaName);
  GstStructure* target = gst_custom_meta_get_structure(meta);
  gst_structure_remove_all_fields(target);
  gst_structure_foreach(
      fields,
      [](GQuark name, const GValue* value, gpointer to) -> gboolean {
        gst_structure_id_set_value(static_cast<GstStructure*>(to), name, value);
        return TRUE;
      },
      target);
  return buffer;
}

std::optional<vision::Annotation> annotation_of(GstBuffer* buffer, bool with_source) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, kMetaName);
  if (meta == nullptr) return std::nullopt;
  const GstStructure* fields = gst_custom_meta_get_structure(meta);
  vision::Annotation annotation{.road = road_of(fields)};
  for (const GValue* reading : items_of(fields, "readings", GST_TYPE_STRUCTURE)) {
    annotation.sources.push_back(
        source_of(gst_value_get_structure(reading), with_source ? "source" : "zone"));
  }
  // Through a fault, what was found before it is not drawn.
  if (!gst_structure_has_field(fields, "value")) return annotation;
  for (const GValue* one : items_of(fields, "carriageways", GST_TYPE_STRUCTURE)) {
    annotation.carriageways.push_back(source_of(gst_value_get_structure(one), "carriageway"));
  }
  for (const GValue* one : items_of(fields, "stopped-vehicles", GST_TYPE_STRUCTURE)) {
    annotation.stopped.push_back(source_of(gst_value_get_structure(one), "name").polygon);
  }
  return annotation;
}

}  // namespace ldv::gst
