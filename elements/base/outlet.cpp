#include "elements/base/outlet.h"

#include <string>

#include "elements/base/element.h"
#include "view/error.h"

namespace ldv::gst {

void warn_of_byte_sink(GstPad* pad, const GstCaps* caps) {
  if (!has_type(caps, kReadingsCaps) && !has_type(caps, kViewCaps)) return;
  const auto peer = own(gst_pad_get_peer(pad));
  const auto sink = own(peer ? gst_pad_get_parent_element(peer.get()) : nullptr);
  if (!sink || !gst_caps_is_any(own(gst_pad_get_pad_template_caps(peer.get())).get())) return;
  const char* kind = gst_element_get_metadata(sink.get(), GST_ELEMENT_METADATA_KLASS);
  if (g_strcmp0(kind, "Sink/File") != 0 && g_strcmp0(kind, "Sink/Network") != 0) return;
  Element::of(GST_PAD_PARENT(pad))
      .warn(std::string(own(gst_element_get_name(sink.get())).get()) +
            " will write nothing, since readings and views are not bytes. Put ldvenc before it.");
}

void Outlet::set_caps(Owned<GstCaps> caps) {
  const auto current = own(gst_pad_get_current_caps(pad_));
  if (has_caps_ && current && gst_caps_is_equal(current.get(), caps.get())) return;

  const auto wanted = own(gst_pad_peer_query_caps(pad_, nullptr));
  if (!gst_caps_can_intersect(caps.get(), wanted.get())) {
    throw Error(Error::Kind::kSetting,
                std::string("the output is ") + own(gst_caps_to_string(caps.get())).get() +
                    ", but the next element takes " + own(gst_caps_to_string(wanted.get())).get());
  }
  if (!own(gst_pad_get_sticky_event(pad_, GST_EVENT_STREAM_START, 0))) {
    const auto id = own(g_uuid_string_random());
    GstEvent* start = gst_event_new_stream_start(id.get());
    gst_event_set_group_id(start, gst_util_group_id_next());
    gst_pad_push_event(pad_, start);
  }
  warn_of_byte_sink(pad_, caps.get());
  gst_pad_push_event(pad_, gst_event_new_caps(caps.get()));
  has_caps_ = true;
  if (!open_) open();
}

void Outlet::set_segment(const GstSegment& segment) {
  GstSegment in_time = segment;
  if (segment.format != GST_FORMAT_TIME) gst_segment_init(&in_time, GST_FORMAT_TIME);
  if (segment_ && gst_segment_is_equal(&*segment_, &in_time)) return;
  segment_ = in_time;
  open();
}

void Outlet::ensure_segment() {
  if (segment_) return;
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  set_segment(segment);
}

void Outlet::open() {
  if (!has_caps_ || !segment_) return;
  gst_pad_push_event(pad_, gst_event_new_segment(&*segment_));
  if (!std::exchange(open_, true)) {
    gst_pad_push_event(pad_, gst_event_new_gap(segment_->start, GST_CLOCK_TIME_NONE));
  }
}

void Outlet::flush() {
  segment_.reset();
  open_ = false;
}

void Outlet::reset() {
  flush();
  has_caps_ = false;
}

}  // namespace ldv::gst
