#include "elements/base/source.h"

#include "elements/base/outlet.h"
#include "elements/base/pause_gap.h"
#include "elements/base/questions.h"

namespace ldv::gst {
namespace {

constexpr GstClockTime kStalledAfter = 20 * GST_SECOND;

// Whether this very thread is taking the element from PLAYING to PAUSED.
bool is_pausing(GstElement* element) {
  if (!GST_STATE_TRYLOCK(element)) return false;
  GST_OBJECT_LOCK(element);
  const bool pausing =
      GST_STATE(element) == GST_STATE_PLAYING && GST_STATE_NEXT(element) == GST_STATE_PAUSED;
  GST_OBJECT_UNLOCK(element);
  GST_STATE_UNLOCK(element);
  return pausing;
}

}  // namespace

Source::Source(GstElement* element) : Element(element) {
  gst_base_src_set_format(base_src(), GST_FORMAT_TIME);
  // The streaming thread holds the stream lock while it waits in create().
  send_gap_at_pauses(GST_BASE_SRC_PAD(element), nullptr);
}

void Source::install(GstElementClass* klass) {
  auto* base_class = GST_BASE_SRC_CLASS(klass);
  base_class->negotiate = [](GstBaseSrc* src) -> gboolean {
    auto& self = of<Source>(src);
    return self.guard(false, [&] { return self.negotiate(); });
  };
  base_class->unlock = [](GstBaseSrc* src) -> gboolean {
    auto& self = of<Source>(src);
    // GStreamer 1.28 also unlocks a live source to pause it, and after a very short pause never
    // takes that back. Our sources can as well wait through a pause, as in older versions.
    return is_pausing(self.gst()) || self.guard([&] { self.set_unlocked(true); });
  };
  base_class->unlock_stop = [](GstBaseSrc* src) -> gboolean {
    auto& self = of<Source>(src);
    return self.guard([&] { self.set_unlocked(false); });
  };
  base_class->query = [](GstBaseSrc* src, GstQuery* query) -> gboolean {
    if (asks(query, kIsStalled)) return of<Source>(src).is_stalled() && say_yes(query);
    return GST_BASE_SRC_CLASS(g_type_class_peek(GST_TYPE_PUSH_SRC))->query(src, query);
  };
  GST_PUSH_SRC_CLASS(klass)->create = [](GstPushSrc* src, GstBuffer** out) {
    auto& self = of<Source>(src);
    return self.guard(GST_FLOW_ERROR, [&] {
      Handle<GstBuffer> buffer;
      self.handing_on_since_ = GST_CLOCK_TIME_NONE;
      const GstFlowReturn flow = self.create(buffer);
      if (flow != GST_FLOW_OK) return flow;
      self.set_position(GST_BUFFER_PTS(buffer.get()));
      self.note_handing_on(GST_BUFFER_PTS(buffer.get()));
      *out = buffer.release();
      return flow;
    });
  };
}

// GstBaseSrc may first wait for the buffer's time.
void Source::note_handing_on(GstClockTime pts) {
  if (!gst_base_src_is_live(base_src())) return;
  const GstClockTime now = running_time();
  handing_on_since_ = GST_CLOCK_TIME_IS_VALID(pts) ? std::max(now, pts) : now;
}

// A source that is merely silent is not stalled, and neither is one that is paused or has ended.
bool Source::is_stalled() const {
  const GstClockTime since = handing_on_since_;
  GST_OBJECT_LOCK(gst());
  const bool playing = GST_STATE(gst()) == GST_STATE_PLAYING;
  GST_OBJECT_UNLOCK(gst());
  if (!playing || !GST_CLOCK_TIME_IS_VALID(since)) return false;
  const GstClockTime now = running_time();
  return GST_CLOCK_TIME_IS_VALID(now) && now > since + kStalledAfter &&
         gst_pad_get_task_state(GST_BASE_SRC_PAD(base_src())) == GST_TASK_STARTED;
}

void Source::open_stream(guint32 seqnum) {
  GstPad* pad = GST_BASE_SRC_PAD(base_src());
  if (segment_of(pad) || !gst_pad_has_current_caps(pad) || carries_pictures(pad)) return;
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  GstEvent* event = gst_event_new_segment(&segment);
  if (seqnum != GST_SEQNUM_INVALID) gst_event_set_seqnum(event, seqnum);
  gst_pad_push_event(pad, event);
  send_gap(pad);
}

bool Source::negotiate() {
  GstPad* pad = GST_BASE_SRC_PAD(base_src());
  const auto possible = own(gst_pad_get_pad_template_caps(pad));
  auto allowed = own(gst_pad_peer_query_caps(pad, possible.get()));
  if (gst_caps_is_empty(allowed.get())) return false;
  const auto caps = choose_caps(std::move(allowed));
  if (caps) warn_of_byte_sink(*this, pad, caps.get());
  return caps && gst_base_src_set_caps(base_src(), caps.get());
}

}  // namespace ldv::gst
