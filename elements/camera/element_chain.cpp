#include "elements/camera/element_chain.h"

#include <vector>

#include "elements/camera/pipeline_reader.h"

namespace ldv::gst {

ElementChain::ElementChain(const Handle<GstElement>& first)
    : bin_(GST_ELEMENT(gst_object_ref_sink(gst_bin_new(nullptr)))),
      pad_(GST_PAD(gst_object_ref_sink(gst_pad_new("src", GST_PAD_SRC)))) {
  gst_bin_add(GST_BIN(bin_.get()), first.get());
  gst_pad_set_active(pad(), TRUE);
  gst_pad_link(pad(), own(gst_element_get_static_pad(first.get(), "sink")).get());
  gst_element_set_state(bin_.get(), GST_STATE_PLAYING);
  gst_pad_push_event(pad(), gst_event_new_stream_start("camera"));
}

ElementChain::~ElementChain() {
  gst_element_set_state(bin_.get(), GST_STATE_NULL);
  gst_pad_set_active(pad(), FALSE);
}

void ElementChain::finish(GstPad* from, std::initializer_list<GstElement*> elements,
                          const GstCaps* caps) {
  const auto sink = make_element("appsink");
  g_object_set(sink.get(), "caps", caps, "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE,
               "wait-on-eos", FALSE, nullptr);
  std::vector<GstElement*> all = elements;
  std::erase(all, nullptr);
  all.push_back(sink.get());
  Handle<GstPad> last(GST_PAD(gst_object_ref(from)));
  for (GstElement* element : all) {
    gst_bin_add(GST_BIN(bin_.get()), element);
    gst_element_sync_state_with_parent(element);
    // Checking the caps here would cost more than decoding a small picture.
    gst_pad_link_full(last.get(), own(gst_element_get_static_pad(element, "sink")).get(),
                      GST_PAD_LINK_CHECK_NOTHING);
    last = own(gst_element_get_static_pad(element, "src"));
  }
  sink_ = GST_APP_SINK(sink.get());
}

void ElementChain::begin(GstCaps* caps, GstFormat format, guint64 start) {
  GstSegment segment;
  gst_segment_init(&segment, format);
  segment.start = segment.position = segment.time = start;
  if (caps != nullptr) gst_pad_push_event(pad(), gst_event_new_caps(caps));
  gst_pad_push_event(pad(), gst_event_new_segment(&segment));
}

void ElementChain::flush(guint32 seqnum) {
  for (GstEvent* event : {gst_event_new_flush_start(), gst_event_new_flush_stop(TRUE)}) {
    gst_event_set_seqnum(event, seqnum);
    gst_pad_push_event(pad(), event);
  }
}

Handle<GstSample> ElementChain::pull() {
  return sink_ != nullptr ? own(gst_app_sink_try_pull_sample(sink_, 0)) : nullptr;
}

}  // namespace ldv::gst
