#include "elements/base/outlet.h"

#include <string>

#include "core/error.h"
#include "elements/base/pause_gap.h"

namespace ldv::gst {

void warn_of_byte_sink(const Element& element, GstPad* pad, const GstCaps* caps) {
  const bool is_frames = has_type(caps, kFramesCaps);
  if (!is_frames && !has_type(caps, kReadingsCaps) && !has_type(caps, kViewCaps)) return;
  const auto peer = own(gst_pad_get_peer(pad));
  const auto sink = own(peer ? gst_pad_get_parent_element(peer.get()) : nullptr);
  if (!sink || !gst_caps_is_any(own(gst_pad_get_pad_template_caps(peer.get())).get())) return;
  const char* kind = gst_element_get_metadata(sink.get(), GST_ELEMENT_METADATA_KLASS);
  if (g_strcmp0(kind, "Sink/File") != 0 && g_strcmp0(kind, "Sink/Network") != 0) return;
  element.warn(
      std::string(own(gst_element_get_name(sink.get())).get()) +
      (is_frames
           ? " will write only zeros, since cameras' frames are not bytes. Put ldvcongestion ! "
             "ldvenc before it, or save them with record-dir."
           : " will write nothing, since readings and views are not bytes. Put ldvenc before it."));
}

std::optional<GstSegment> segment_of(GstPad* pad) {
  const auto event = own(gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0));
  if (!event) return std::nullopt;
  GstSegment segment;
  gst_event_copy_segment(event.get(), &segment);
  return segment.format == GST_FORMAT_TIME ? std::optional(segment) : std::nullopt;
}

void Outlet::set_caps(Handle<GstCaps> caps) {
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
    gst_event_set_group_id(start,
                           group_ != GST_GROUP_ID_INVALID ? group_ : gst_util_group_id_next());
    gst_pad_push_event(pad_, start);
  }
  warn_of_byte_sink(element_, pad_, caps.get());
  element_.log().debug(
      [&] { return "gives " + std::string(own(gst_caps_to_string(caps.get())).get()); });
  gst_pad_push_event(pad_, gst_event_new_caps(caps.get()));
  has_caps_ = true;
  if (!open_) open();
}

void Outlet::set_segment(GstEvent* event) {
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  seqnum_ = gst_event_get_seqnum(event);
  set_segment(*segment);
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
  GstEvent* event = gst_event_new_segment(&*segment_);
  if (seqnum_ != GST_SEQNUM_INVALID) gst_event_set_seqnum(event, seqnum_);
  gst_pad_push_event(pad_, event);
  discont_ = true;
  element_.set_position(GST_CLOCK_TIME_NONE);
  if (!std::exchange(open_, true)) send_gap(pad_);
}

void Outlet::flush(GstEvent* flush_stop) {
  seqnum_ = gst_event_get_seqnum(flush_stop);
  segment_.reset();
  broken_ = open_ = false;
}

void Outlet::reset() {
  group_ = GST_GROUP_ID_INVALID;
  seqnum_ = GST_SEQNUM_INVALID;
  segment_.reset();
  broken_ = open_ = has_caps_ = false;
}

bool Outlet::has_ended() const {
  return own(gst_pad_get_sticky_event(pad_, GST_EVENT_EOS, 0)) != nullptr;
}

void Outlet::end(guint32 seqnum) {
  GstEvent* event = gst_event_new_eos();
  if (seqnum != GST_SEQNUM_INVALID) gst_event_set_seqnum(event, seqnum);
  gst_pad_push_event(pad_, event);
}

GstClockTime Outlet::pts_now() const {
  // Until then the base time is that of an earlier run, and a sink would wait for as long.
  GstState state = GST_STATE_NULL;
  gst_element_get_state(element_.gst(), &state, nullptr, 0);
  const auto segment = state == GST_STATE_PLAYING ? segment_of(pad_) : std::nullopt;
  const GstClockTime running = element_.running_time();
  return segment ? gst_segment_position_from_running_time(&*segment, GST_FORMAT_TIME, running)
                 : GST_CLOCK_TIME_NONE;
}

GstFlowReturn Outlet::push(Handle<GstBuffer> buffer) {
  if (broken_) return GST_FLOW_ERROR;
  const GstClockTime pts = GST_BUFFER_PTS(buffer.get());
  const auto segment = GST_CLOCK_TIME_IS_VALID(pts) ? segment_of(pad_) : std::nullopt;
  // A sink would drop it, and a view cannot miss a change.
  const bool outside = segment && (pts < segment->start || pts >= segment->stop);
  const bool discont = discont_.exchange(false);
  if (outside || discont) buffer.reset(gst_buffer_make_writable(buffer.release()));
  if (outside) GST_BUFFER_PTS(buffer.get()) = GST_CLOCK_TIME_NONE;
  if (discont) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
  if (segment && !outside) element_.set_position(pts);
  const GstFlowReturn flow = gst_pad_push(pad_, buffer.release());
  if (flow == GST_FLOW_ERROR) broken_ = true;
  return flow;
}

}  // namespace ldv::gst
