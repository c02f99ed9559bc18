#include "elements/vision/analyzer_pads.h"

#include <gst/video/video.h>

#include <algorithm>
#include <iterator>

namespace ldv::gst {
namespace {

constexpr const char* kReadingsPad = "readings";

bool takes(GstPad* src_pad, GstCaps* caps) {
  return !gst_caps_is_empty(own(gst_pad_peer_query_caps(src_pad, caps)).get());
}

std::shared_ptr<GstEvent> share(GstEvent* event) {
  return {gst_event_ref(event), Release<GstEvent>()};
}

Handle<GstCaps> any_readings() { return own(gst_caps_new_empty_simple(kReadingsCaps)); }

// What the peer of `other` allows of `possible`, in its order of preference.
Handle<GstCaps> allowed_by(GstPad* other, GstCaps* possible) {
  const auto allowed = own(gst_pad_peer_query_caps(other, nullptr));
  return own(gst_caps_intersect_full(allowed.get(), possible, GST_CAPS_INTERSECT_FIRST));
}

bool answer(GstQuery* query, Handle<GstCaps> caps) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  if (filter != nullptr) {
    caps = own(gst_caps_intersect_full(filter, caps.get(), GST_CAPS_INTERSECT_FIRST));
  }
  gst_query_set_caps_result(query, caps.get());
  return true;
}

// A pad's task holds its stream lock for as long as it runs.
bool deactivate_if_idle(GstPad* pad) {
  if (!GST_PAD_STREAM_TRYLOCK(pad)) return false;
  GST_PAD_STREAM_UNLOCK(pad);
  return gst_pad_set_active(pad, FALSE);
}

}  // namespace

AnalyzerPads::AnalyzerPads(GstElement* element) : Filter(element) {
  // What is forwarded by default goes to `src` alone.
  const auto links = [](GstPad*, GstObject* parent) {
    GValue src = G_VALUE_INIT;
    g_value_set_object(g_value_init(&src, GST_TYPE_PAD), of<AnalyzerPads>(parent).outlet().pad());
    GstIterator* iterator = gst_iterator_new_single(GST_TYPE_PAD, &src);
    g_value_unset(&src);
    return iterator;
  };
  gst_pad_set_iterate_internal_links_function(sink_pad(), links);
  // A decoder downstream lists sizes, yet takes JPEG caps that name none.
  GST_PAD_SET_ACCEPT_INTERSECT(sink_pad());
}

// As a PauseGap does for `src`.
void AnalyzerPads::set_playing(bool /*playing*/) {
  if (const auto pad = readings_pad()) QueuedOutlet::of(pad.get()).request_gap();
}

void AnalyzerPads::stop() {
  Filter::stop();
  passes_through_ = false;
  std::unique_lock lock(mutex_);
  stream_ = {};
  const auto released = std::exchange(released_, {});
  lock.unlock();
  for (const auto& pad : released) gst_pad_set_active(pad.get(), FALSE);
}

GstPad* AnalyzerPads::request_pad(GstPadTemplate* /*pad_template*/, const char* /*name*/) {
  if (readings_pad()) return nullptr;
  GstPad* pad = new_pad(kReadingsPad);
  QueuedOutlet::attach(pad, *this, [this](Outlet& readings) { stream().announce(readings); });
  gst_pad_set_query_function(pad, [](GstPad* self, GstObject* parent, GstQuery* query) -> gboolean {
    if (GST_QUERY_TYPE(query) != GST_QUERY_CUSTOM || parent == nullptr) {
      return gst_pad_query_default(self, parent, query);
    }
    auto& element = of<AnalyzerPads>(parent);
    return element.guard(false, [&] { return element.on_src_query(query); });
  });
  gst_element_add_pad(gst(), pad);
  return pad;
}

void AnalyzerPads::release_pad(GstPad* pad) {
  auto kept = own(GST_PAD(gst_object_ref(pad)));
  gst_element_remove_pad(gst(), pad);
  QueuedOutlet::of(pad).retire();
  GST_OBJECT_LOCK(pad);
  GST_OBJECT_FLAG_UNSET(pad, GST_PAD_FLAG_NEED_PARENT);  // Or it could never be deactivated.
  GST_OBJECT_UNLOCK(pad);
  std::unique_lock lock(mutex_);
  auto released = std::exchange(released_, {});
  lock.unlock();
  released.push_back(std::move(kept));
  std::erase_if(released, [](const auto& old) { return deactivate_if_idle(old.get()); });
  lock.lock();
  std::ranges::move(released, std::back_inserter(released_));
}

AnalyzerPads::Stream AnalyzerPads::stream() {
  const std::scoped_lock lock(mutex_);
  return stream_;
}

void AnalyzerPads::change_stream(const std::function<void(Stream&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(stream_);
}

void AnalyzerPads::Stream::announce(Outlet& readings) const {
  readings.set_group(group);
  if (timing) readings.set_caps(make_caps(kReadingsCaps, *timing));
  if (segment) readings.set_segment(segment.get());
  if (end && !readings.has_ended()) readings.end(*end);
}

Handle<GstPad> AnalyzerPads::readings_pad() const {
  return own(gst_element_get_static_pad(gst(), kReadingsPad));
}

bool AnalyzerPads::upstream_is_live() const {
  const auto query = own(gst_query_new_latency());
  gboolean live = FALSE;
  if (gst_pad_peer_query(sink_pad(), query.get())) {
    gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
  }
  return live;
}

void AnalyzerPads::negotiate(GstCaps* input, Timing timing) {
  change_stream([&](Stream& stream) { stream.timing = timing; });
  passes_through_ = takes(outlet().pad(), input);
  if (passes_through_) {
    warn_of_byte_sink(*this, outlet().pad(), input);
    gst_pad_push_event(outlet().pad(), gst_event_new_caps(input));
  } else {
    outlet().set_caps(make_caps(kReadingsCaps, timing));
    // It may have been passing through until now.
    if (const auto segment = stream().segment) outlet().set_segment(segment.get());
  }
}

// Each step brings the caps and the segment along, since the pad may be requested at any time.
GstFlowReturn AnalyzerPads::post(QueuedOutlet::Step step) {
  const auto pad = readings_pad();
  if (!pad) return GST_FLOW_NOT_LINKED;
  const GstFlowReturn flow =
      QueuedOutlet::of(pad.get()).post([now = stream(), step = std::move(step)](Outlet& readings) {
        now.announce(readings);
        return step(readings);
      });
  return flow == GST_FLOW_FLUSHING && readings_pad() != pad ? GST_FLOW_NOT_LINKED : flow;
}

GstFlowReturn AnalyzerPads::push(Handle<GstBuffer> input, Handle<GstBuffer> readings) {
  GstFlowReturn second = readings_pad() ? GST_FLOW_OK : GST_FLOW_NOT_LINKED;
  if (readings) {
    const std::shared_ptr<GstBuffer> shared(gst_buffer_ref(readings.get()), Release<GstBuffer>());
    second = post([shared](Outlet& pad) { return pad.push(own(gst_buffer_ref(shared.get()))); });
  }
  GstFlowReturn first = GST_FLOW_OK;
  if (passes_through_ && input) first = gst_pad_push(outlet().pad(), input.release());
  if (!passes_through_ && readings) first = outlet().push(std::move(readings));
  if (first == GST_FLOW_NOT_LINKED || second <= GST_FLOW_NOT_NEGOTIATED) return second;
  return first;
}

bool AnalyzerPads::on_event(Handle<GstEvent> event) {
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_STREAM_START:
      change_stream([&](Stream& stream) {
        gst_event_parse_group_id(event.get(), &stream.group);
        stream.end.reset();
      });
      break;
    case GST_EVENT_SEGMENT:
      change_stream([&](Stream& stream) { stream.segment = share(event.get()); });
      post([](Outlet&) { return GST_FLOW_OK; });
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_CUSTOM_DOWNSTREAM:
      post([shared = share(event.get())](Outlet& readings) {
        if (readings.is_open()) gst_pad_push_event(readings.pad(), gst_event_ref(shared.get()));
        return GST_FLOW_OK;
      });
      break;
    case GST_EVENT_EOS: {
      on_end();
      change_stream([&](Stream& stream) { stream.end = gst_event_get_seqnum(event.get()); });
      post([](Outlet&) { return GST_FLOW_OK; });
      return gst_pad_push_event(outlet().pad(), event.release()) || readings_pad();
    }
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      return on_flush_event(std::move(event));
    default:
      break;
  }
  if (passes_through_ && GST_EVENT_TYPE(event.get()) != GST_EVENT_CAPS) {
    return gst_pad_event_default(sink_pad(), GST_OBJECT(gst()), event.release());
  }
  return Filter::on_event(std::move(event));
}

bool AnalyzerPads::on_flush_event(Handle<GstEvent> event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP) {
    change_stream([](Stream& stream) { stream = {stream.group, stream.timing}; });
  }
  if (const auto pad = readings_pad()) {
    QueuedOutlet::of(pad.get()).flush(own(gst_event_ref(event.get())));
  }
  return Filter::on_event(std::move(event));
}

bool AnalyzerPads::on_sink_query(GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
    auto inputs = own(gst_pad_get_pad_template_caps(sink_pad()));
    auto caps = allowed_by(outlet().pad(), inputs.get());
    if (takes(outlet().pad(), any_readings().get())) {
      caps = own(gst_caps_merge(caps.release(), inputs.release()));
    }
    return answer(query, std::move(caps));
  }
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) {
    if (passes_through_) return gst_pad_peer_query(outlet().pad(), query);
    // A decoder may then keep its own strides, and need not copy.
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    return true;
  }
  return Filter::on_sink_query(query);
}

bool AnalyzerPads::on_src_query(GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS) return Filter::on_src_query(query);
  auto caps = allowed_by(sink_pad(), own(gst_pad_get_pad_template_caps(sink_pad())).get());
  return answer(query, own(gst_caps_merge(caps.release(), any_readings().release())));
}

}  // namespace ldv::gst
