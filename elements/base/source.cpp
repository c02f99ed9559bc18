#include "elements/base/source.h"

#include "elements/base/outlet.h"

namespace ldv::gst {

Source::Source(GstElement* element) : Element(element) {
  gst_base_src_set_format(base_src(), GST_FORMAT_TIME);
}

void Source::install(GstElementClass* klass) {
  auto* base_class = GST_BASE_SRC_CLASS(klass);
  base_class->negotiate = [](GstBaseSrc* src) -> gboolean {
    auto& self = of<Source>(src);
    return self.guard(false, [&] { return self.negotiate(); });
  };
  base_class->unlock = [](GstBaseSrc* src) -> gboolean {
    auto& self = of<Source>(src);
    self.unlocked_ = self.was_unlocked_ = true;
    return self.guard([&] { self.set_unlocked(true); });
  };
  base_class->unlock_stop = [](GstBaseSrc* src) -> gboolean {
    auto& self = of<Source>(src);
    const bool done = self.guard([&] { self.set_unlocked(false); });
    self.unlocked_ = false;
    return done;
  };
  GST_PUSH_SRC_CLASS(klass)->create = [](GstPushSrc* src, GstBuffer** out) {
    auto& self = of<Source>(src);
    return self.guard(GST_FLOW_ERROR, [&] {
      Owned<GstBuffer> buffer;
      const GstFlowReturn flow = self.create_while_playing(buffer);
      if (flow == GST_FLOW_OK) *out = buffer.release();
      return flow;
    });
  };
}

// Newer GStreamer also unlocks a live source to pause it. If that returned FLUSHING and the pause
// were over by then, it would stay stopped.
GstFlowReturn Source::create_while_playing(Owned<GstBuffer>& buffer) {
  while (true) {
    GstFlowReturn flow = create(buffer);
    if (flow != GST_FLOW_FLUSHING || !gst_base_src_is_live(base_src())) return flow;
    if (!was_unlocked_.exchange(unlocked_)) return flow;
    flow = gst_base_src_wait_playing(base_src());
    if (flow != GST_FLOW_OK) return flow;
  }
}

bool Source::negotiate() {
  GstPad* pad = GST_BASE_SRC_PAD(base_src());
  const auto possible = own(gst_pad_get_pad_template_caps(pad));
  auto allowed = own(gst_pad_peer_query_caps(pad, possible.get()));
  if (gst_caps_is_empty(allowed.get())) return false;
  const auto caps = choose_caps(std::move(allowed));
  if (caps) warn_of_byte_sink(pad, caps.get());
  return caps && gst_base_src_set_caps(base_src(), caps.get());
}

}  // namespace ldv::gst
