// The event by which ldvcamsrc tells, after their last frames, of cameras that have left its list.
#pragma once

#include <gst/gst.h>

#include <string>

namespace ldv::gst {

inline constexpr const char* kDepartureEvent = "ldv-camera-left";

inline GstEvent* new_departure_event(const std::string& camera) {
  return gst_event_new_custom(
      GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new(kDepartureEvent, "camera", G_TYPE_STRING, camera.c_str(), nullptr));
}

// Null for any other event.
inline const char* departed_camera(GstEvent* event) {
  if (!gst_event_has_name(event, kDepartureEvent)) return nullptr;
  return gst_structure_get_string(gst_event_get_structure(event), "camera");
}

}  // namespace ldv::gst
