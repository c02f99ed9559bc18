// What ldvcongestion has found, for applications in C and C++. There is nothing to link but
// GStreamer: build with `pkg-config --cflags --libs gst-ldv`.
//
//   const GstStructure* reading = ldv_buffer_get_congestion(buffer);
//   gdouble value = 0;
//   if (reading && gst_structure_get_double(reading, "value", &value)) g_print("%.2f\n", value);
#pragma once

#include <gst/gst.h>

// The GstCustomMeta on each buffer that passes through, and the element message for each reading.
#define LDV_CONGESTION_META_NAME "LdvCongestionMeta"
#define LDV_CONGESTION_MESSAGE_NAME "ldv-congestion"

// The fields of the latest reading, which belong to the buffer. Null if it carries none.
static inline const GstStructure* ldv_buffer_get_congestion(GstBuffer* buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, LDV_CONGESTION_META_NAME);
  return meta ? gst_custom_meta_get_structure(meta) : NULL;
}
