#include "elements/format/puller.h"

#include <utility>

namespace ldv::gst {
namespace {

// Large enough to make the cost of a buffer vanish, and small enough to stay in the cache.
constexpr guint kBlockBytes = 256 << 10;

}  // namespace

Puller::Puller(Element& element, GstPad* pad, Handlers handlers)
    : element_(element), pad_(pad), handlers_(std::move(handlers)) {
  gst_pad_set_activate_function_full(
      pad,
      [](GstPad* sink, GstObject*) -> gboolean {
        return static_cast<Puller*>(sink->activatedata)->activate();
      },
      this, nullptr);
  gst_pad_set_activatemode_function_full(
      pad,
      [](GstPad* sink, GstObject*, GstPadMode mode, gboolean active) -> gboolean {
        return mode != GST_PAD_MODE_PULL ||
               static_cast<Puller*>(sink->activatemodedata)->activate_pull(active != FALSE);
      },
      this, nullptr);
}

bool Puller::activate() {
  const auto query = own(gst_query_new_scheduling());
  const bool can_pull = gst_pad_peer_query(pad_, query.get()) &&
                        gst_query_has_scheduling_mode_with_flags(query.get(), GST_PAD_MODE_PULL,
                                                                 GST_SCHEDULING_FLAG_SEEKABLE);
  return gst_pad_activate_mode(pad_, can_pull ? GST_PAD_MODE_PULL : GST_PAD_MODE_PUSH, TRUE);
}

bool Puller::activate_pull(bool active) {
  if (!active) return gst_pad_stop_task(pad_);
  offset_ = 0;
  return gst_pad_start_task(
      pad_, [](gpointer self) { static_cast<Puller*>(self)->run_once(); }, this, nullptr);
}

GstFlowReturn Puller::pull() {
  if (offset_ == 0) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_BYTES);
    handlers_.on_event(own(gst_event_new_segment(&segment)));
  }
  GstBuffer* buffer = nullptr;
  const GstFlowReturn flow = gst_pad_pull_range(pad_, offset_, kBlockBytes, &buffer);
  if (flow != GST_FLOW_OK) return flow;
  offset_ += gst_buffer_get_size(buffer);
  return handlers_.on_buffer(own(buffer));
}

void Puller::run_once() {
  const GstFlowReturn flow = element_.guard(GST_FLOW_ERROR, [&] { return pull(); });
  if (flow == GST_FLOW_OK) return;
  gst_pad_pause_task(pad_);
  if (flow == GST_FLOW_EOS) {
    element_.guard([&] { handlers_.on_event(own(gst_event_new_eos())); });
  } else if (flow != GST_FLOW_FLUSHING && flow != GST_FLOW_ERROR) {
    // Whoever returns an error has posted it.
    GST_ELEMENT_FLOW_ERROR(element_.gst(), flow);
  }
}

}  // namespace ldv::gst
