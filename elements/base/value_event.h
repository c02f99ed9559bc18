// The event by which ldvcongestion tells ldvcamsrc a live camera's value, for sample-above.
#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>

namespace ldv::gst {

inline constexpr const char* kValueEvent = "ldv-camera-value";

struct CameraValue {
  std::string camera;
  double value = 0;  // The highest of its zones.
};

inline GstEvent* new_value_event(const CameraValue& news) {
  return gst_event_new_custom(
      GST_EVENT_CUSTOM_UPSTREAM,
      gst_structure_new(kValueEvent, "camera", G_TYPE_STRING, news.camera.c_str(), "value",
                        G_TYPE_DOUBLE, news.value, nullptr));
}

// Nothing for any other event.
inline std::optional<CameraValue> camera_value_of(GstEvent* event) {
  if (!gst_event_has_name(event, kValueEvent)) return std::nullopt;
  const GstStructure* fields = gst_event_get_structure(event);
  const char* camera = gst_structure_get_string(fields, "camera");
  double value = 0;
  if (camera == nullptr || !gst_structure_get_double(fields, "value", &value)) return std::nullopt;
  return CameraValue{camera, value};
}

}  // namespace ldv::gst
