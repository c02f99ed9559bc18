#include "elements/base/pause_gap.h"

#include <optional>

#include "elements/base/outlet.h"

namespace ldv::gst {

bool send_gap(GstPad* pad, GstClockTime position) {
  const std::optional<GstSegment> segment = segment_of(pad);
  if (!segment) return false;
  // A sink that goes by the clock must not wait for it, so it is never ahead of the stream.
  // One outside the segment, whose stop is no part of it, would not make it preroll.
  if (position < segment->start || position >= segment->stop) {
    const bool from_stop = segment->rate < 0 && GST_CLOCK_TIME_IS_VALID(segment->stop) &&
                           segment->stop > segment->start;
    position = from_stop ? segment->stop - 1 : segment->start;
  }
  GstEvent* gap = gst_event_new_gap(position, GST_CLOCK_TIME_NONE);
  return GST_PAD_IS_SRC(pad) ? gst_pad_push_event(pad, gap) : gst_pad_send_event(pad, gap);
}

PauseGap::PauseGap(Element& element, GstPad* pad, GstPad* ordered_by)
    : pad_(pad), timer_(element, [&element, pad, ordered_by] {
        std::optional<StreamLock> lock;
        if (ordered_by != nullptr) lock.emplace(ordered_by);
        if (!carries_pictures(pad)) send_gap(pad, element.position());
      }) {}

void PauseGap::start() {
  has_paused_ = false;
  timer_.start();
}

void PauseGap::follow(GstStateChange transition) {
  if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED) {
    has_paused_ = true;
  } else if (transition != GST_STATE_CHANGE_PAUSED_TO_PLAYING || !has_paused_) {
    return;
  }
  if (own(gst_pad_get_sticky_event(pad_, GST_EVENT_EOS, 0))) return;  // That prerolls too.
  if (GST_PAD_IS_SRC(pad_)) {
    const auto peer = own(gst_pad_get_peer(pad_));
    const auto next = own(peer ? gst_pad_get_parent(peer.get()) : nullptr);
    if (!peer || (next && Element::is_ours(next.get()))) return;
  }
  timer_.set(Timer::kAtOnce);
}

}  // namespace ldv::gst
