// Owning pointers to GLib and GStreamer objects.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <string_view>

namespace ldv::gst {

struct Unref {
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstEvent* event) const { gst_event_unref(event); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GstQuery* query) const { gst_query_unref(query); }
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
  void operator()(GError* error) const { g_error_free(error); }
  void operator()(gchar* text) const { g_free(text); }
  // Any GObject: a pad, a clock, an element.
  template <typename Object>
  void operator()(Object* object) const {
    gst_object_unref(object);
  }
};

template <typename T>
using Owned = std::unique_ptr<T, Unref>;

// Takes over a reference that the caller holds.
template <typename T>
Owned<T> own(T* object) {
  return Owned<T>(object);
}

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
