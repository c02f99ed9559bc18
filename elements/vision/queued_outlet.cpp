#include "elements/vision/queued_outlet.h"

namespace ldv::gst {
namespace {

constexpr std::size_t kMostSteps = 256;
constexpr const char* kKey = "ldv-queued-outlet";

}  // namespace

QueuedOutlet& QueuedOutlet::attach(GstPad* pad, Element& element) {
  g_object_set_data_full(G_OBJECT(pad), kKey, new QueuedOutlet(pad, element),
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
  return of(pad);
}

QueuedOutlet& QueuedOutlet::of(GstPad* pad) {
  return *static_cast<QueuedOutlet*>(g_object_get_data(G_OBJECT(pad), kKey));
}

GstFlowReturn QueuedOutlet::post(Step step) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return flushing_ || steps_.size() < kMostSteps; });
  if (flushing_) return GST_FLOW_FLUSHING;
  steps_.push_back(std::move(step));
  changed_.notify_all();
  return flow_;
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
  const std::scoped_lock lock(mutex_);
  flushing_ = flushing;
  flow_ = GST_FLOW_OK;
  steps_.clear();
  changed_.notify_all();
}

bool QueuedOutlet::start() {
  set_flushing(false);
  const auto loop = [](gpointer self) { static_cast<QueuedOutlet*>(self)->take_step(); };
  return gst_pad_start_task(outlet_.pad(), loop, this, nullptr);
}

void QueuedOutlet::take_step() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return flushing_ || !steps_.empty(); });
  if (flushing_) return;
  const Step step = std::move(steps_.front());
  steps_.pop_front();
  changed_.notify_all();
  lock.unlock();
  const GstFlowReturn flow = element_.guard(GST_FLOW_ERROR, [&] { return step(outlet_); });
  lock.lock();
  flow_ = flow;
}

}  // namespace ldv::gst
