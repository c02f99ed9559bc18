// Scoped holders of GStreamer's objects, mappings and locks.
#pragma once

#include <gst/gst.h>

#include <string_view>

#include "core/handle.h"

namespace ldv {

LDV_RELEASED_BY(GstBuffer, gst_buffer_unref);
LDV_RELEASED_BY(GstCaps, gst_caps_unref);
LDV_RELEASED_BY(GstEvent, gst_event_unref);
LDV_RELEASED_BY(GstMessage, gst_message_unref);
LDV_RELEASED_BY(GstQuery, gst_query_unref);
LDV_RELEASED_BY(GstSample, gst_sample_unref);
LDV_RELEASED_BY(GstStructure, gst_structure_free);

}  // namespace ldv

namespace ldv::gst {

// The bytes of a buffer, for reading.
class MappedBuffer {
 public:
  explicit MappedBuffer(GstBuffer* buffer);
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  ~MappedBuffer() { gst_buffer_unmap(buffer_, &map_); }

  std::string_view bytes() const { return {reinterpret_cast<const char*>(map_.data), map_.size}; }

 private:
  GstBuffer* buffer_;
  GstMapInfo map_{};
};

// Holds a pad's stream lock, which orders whatever flows through it.
class StreamLock {
 public:
  explicit StreamLock(GstPad* pad) : pad_(pad) { GST_PAD_STREAM_LOCK(pad_); }
  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;
  ~StreamLock() { GST_PAD_STREAM_UNLOCK(pad_); }

 private:
  GstPad* pad_;
};

}  // namespace ldv::gst
