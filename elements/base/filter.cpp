#include "elements/base/filter.h"

namespace ldv::gst {

Filter::Filter(GstElement* element)
    : Element(element), sink_pad_(new_pad("sink")), outlet_(*this, new_pad("src")) {
  send_gap_at_pauses(outlet_.pad(), sink_pad_);
  gst_pad_set_chain_function(sink_pad_, [](GstPad*, GstObject* parent, GstBuffer* buffer) {
    auto& self = of<Filter>(parent);
    return self.guard(GST_FLOW_ERROR, [&] {
      auto owned = own(buffer);
      return self.failed() ? GST_FLOW_ERROR : self.on_buffer(std::move(owned));
    });
  });
  const auto on_pad_event = [](GstPad* pad, GstObject* parent, GstEvent* event) -> gboolean {
    auto& self = of<Filter>(parent);
    return self.guard(false, [&] {
      return GST_PAD_IS_SINK(pad) ? self.on_event(own(event)) : self.on_upstream_event(own(event));
    });
  };
  const auto on_pad_query = [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
    auto& self = of<Filter>(parent);
    return self.guard(false, [&] {
      return GST_PAD_IS_SINK(pad) ? self.on_sink_query(query) : self.on_src_query(query);
    });
  };
  for (GstPad* pad : {sink_pad_, outlet_.pad()}) {
    gst_pad_set_event_function(pad, on_pad_event);
    gst_pad_set_query_function(pad, on_pad_query);
    gst_element_add_pad(element, pad);
  }
}

bool Filter::on_event(Handle<GstEvent> event) {
  log_event(event.get());
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event.get(), &caps);
      on_caps(caps);
      return true;
    }
    case GST_EVENT_SEGMENT:
      outlet_.set_segment(event.get());
      return true;
    case GST_EVENT_EOS:
      outlet_.ensure_segment();  // A source that never had data has sent none.
      if (!failed()) on_end();
      break;
    case GST_EVENT_FLUSH_STOP:
      outlet_.flush(event.get());
      on_flush();
      break;
    case GST_EVENT_GAP:
    case GST_EVENT_TAG:
      if (!outlet_.is_open()) return true;  // They may not come before caps and a segment.
      break;
    default:
      break;
  }
  return gst_pad_event_default(sink_pad_, GST_OBJECT(gst()), event.release());
}

bool Filter::on_upstream_event(Handle<GstEvent> event) {
  return gst_pad_event_default(outlet_.pad(), GST_OBJECT(gst()), event.release());
}

bool Filter::on_sink_query(GstQuery* query) {
  return gst_pad_query_default(sink_pad_, GST_OBJECT(gst()), query);
}

bool Filter::on_src_query(GstQuery* query) {
  return gst_pad_query_default(outlet_.pad(), GST_OBJECT(gst()), query);
}

}  // namespace ldv::gst
