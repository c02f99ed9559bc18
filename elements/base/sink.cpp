#include "elements/base/sink.h"

#include "elements/base/departure_event.h"

namespace ldv::gst {

Sink::Sink(GstElement* element) : Element(element) {
  gst_base_sink_set_sync(GST_BASE_SINK(element), FALSE);
  gst_base_sink_set_last_sample_enabled(GST_BASE_SINK(element), FALSE);
  send_gap_at_pauses(sink_pad(), sink_pad());
}

void Sink::install(GstElementClass* klass) {
  auto* base_class = GST_BASE_SINK_CLASS(klass);
  base_class->set_caps = [](GstBaseSink* sink, GstCaps* caps) -> gboolean {
    auto& self = of<Sink>(sink);
    return self.guard([&] { self.on_caps(caps); });
  };
  base_class->render = [](GstBaseSink* sink, GstBuffer* buffer) {
    auto& self = of<Sink>(sink);
    if (GST_BUFFER_PTS_IS_VALID(buffer)) self.set_position(GST_BUFFER_PTS(buffer));
    return !self.failed() && self.guard([&] { self.on_buffer(buffer); }) ? GST_FLOW_OK
                                                                         : GST_FLOW_ERROR;
  };
  base_class->event = [](GstBaseSink* sink, GstEvent* event) -> gboolean {
    auto& self = of<Sink>(sink);
    self.guard([&] { self.log_event(event); });
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) self.set_position(GST_CLOCK_TIME_NONE);
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) self.guard([&] { self.on_flush(); });
    if (const char* camera = departed_camera(event); camera != nullptr && !self.failed()) {
      self.guard([&] { self.on_camera_left(camera); });
    }
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && !self.failed() &&
        !self.guard([&] { self.on_end(); })) {
      gst_event_unref(event);
      return FALSE;
    }
    return GST_BASE_SINK_CLASS(g_type_class_peek(GST_TYPE_BASE_SINK))->event(sink, event);
  };
  base_class->unlock = [](GstBaseSink* sink) -> gboolean {
    auto& self = of<Sink>(sink);
    return self.guard([&] { self.set_unlocked(true); });
  };
  base_class->unlock_stop = [](GstBaseSink* sink) -> gboolean {
    auto& self = of<Sink>(sink);
    return self.guard([&] { self.set_unlocked(false); });
  };
}

}  // namespace ldv::gst
