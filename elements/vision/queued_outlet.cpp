#include "elements/vision/queued_outlet.h"

#include "core/backoff.h"
#include "elements/base/pause_gap.h"

namespace ldv::gst {
namespace {

constexpr std::size_t kMostSteps = 256;
constexpr const char* kKey = "ldv-queued-outlet";
constexpr Backoff kGapRetries = {kSecond / 200, kSecond};

}  // namespace

QueuedOutlet& QueuedOutlet::attach(GstPad* pad, Element& element, Update update) {
  g_object_set_data_full(G_OBJECT(pad), kKey, new QueuedOutlet(pad, element, std::move(update)),
                         [](gpointer self) { delete static_cast<QueuedOutlet*>(self); });
  const auto activate = [](GstPad* self_pad, GstObject*, GstPadMode mode,
                           gboolean active) -> gboolean {
    QueuedOutlet& self = of(self_pad);
    if (active) return mode == GST_PAD_MODE_PUSH && self.start();
    self.set_flushing(true);
    const bool stopped = gst_pad_stop_task(self_pad);
    self.outlet_.reset();
    return stopped;
  };
  gst_pad_set_activatemode_function(pad, activate);
  void (*on_link)(GstPad*, GstPad*, gpointer) = [](GstPad* linked, GstPad*, gpointer) {
    of(linked).request_gap();
  };
  g_signal_connect(pad, "linked", G_CALLBACK(on_link), nullptr);
  return of(pad);
}

QueuedOutlet& QueuedOutlet::of(GstPad* pad) {
  return *static_cast<QueuedOutlet*>(g_object_get_data(G_OBJECT(pad), kKey));
}

GstFlowReturn QueuedOutlet::post(Step step) {
  auto queue = queue_.lock();
  if (!queue.wait([&] { return queue->waiting.size() < kMostSteps; })) return GST_FLOW_FLUSHING;
  queue->waiting.push_back(std::move(step));
  return queue->flow;
}

void QueuedOutlet::request_gap() { queue_.lock()->wants_gap = true; }

void QueuedOutlet::retire() {
  GstPad* pad = outlet_.pad();
  GST_OBJECT_LOCK(pad);
  if (GST_PAD_TASK(pad) != nullptr) gst_task_stop(GST_PAD_TASK(pad));
  GST_OBJECT_UNLOCK(pad);
  set_flushing(true);
}

void QueuedOutlet::flush(Handle<GstEvent> event) {
  GstPad* pad = outlet_.pad();
  const bool begins = GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_START;
  gst_pad_push_event(pad, gst_event_ref(event.get()));
  set_flushing(true);
  gst_pad_pause_task(pad);
  if (begins || !gst_pad_is_active(pad)) return;
  outlet_.flush(event.get());
  start();
}

void QueuedOutlet::set_flushing(bool flushing) {
  queue_.set_interrupted(true);
  *queue_.lock() = {};
  queue_.set_interrupted(flushing);
}

bool QueuedOutlet::start() {
  refusals_ = 0;
  set_flushing(false);
  const auto loop = [](gpointer self) { static_cast<QueuedOutlet*>(self)->take_step(); };
  return gst_pad_start_task(outlet_.pad(), loop, this, nullptr);
}

void QueuedOutlet::take_step() {
  Step step;
  {
    auto queue = queue_.lock();
    const auto has_work = [&] { return !queue->waiting.empty() || queue->wants_gap; };
    queue.wait(has_work, refusals_ > 0 ? kGapRetries.pause(refusals_) : kNever);
    if (queue.interrupted()) return;
    if (queue->waiting.empty()) {
      queue->wants_gap = false;
    } else {
      step = std::move(queue->waiting.front());
      queue->waiting.pop_front();
    }
  }
  if (!step) {
    element_.guard([&] { offer_gap(); });
    return;
  }
  const GstFlowReturn flow = element_.guard(GST_FLOW_ERROR, [&] { return step(outlet_); });
  queue_.lock()->flow = flow;
}

// A branch may be linked before it is started, and nothing tells when it has been. So a gap that it
// refuses is offered again.
void QueuedOutlet::offer_gap() {
  GstPad* pad = outlet_.pad();
  const unsigned refusals = std::exchange(refusals_, 0);
  if (!gst_pad_is_linked(pad) || element_.failed()) return;
  update_(outlet_);
  if (!outlet_.is_open() || outlet_.has_ended()) return;
  if (!send_gap(pad, element_.position())) refusals_ = refusals + 1;
}

}  // namespace ldv::gst
