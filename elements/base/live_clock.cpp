#include "elements/base/live_clock.h"

#include <algorithm>
#include <mutex>

namespace ldv::gst {
namespace {

Time read(GstClock* clock) { return static_cast<Time>(gst_clock_get_time(clock) / GST_USECOND); }

// Unix time less the clock's time. It is fixed at first use, and kept on the clock.
Time offset_of(GstClock* clock) {
  static const GQuark quark = g_quark_from_static_string("ldv-unix-offset");
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  const Time unix_time = g_get_real_time();
  const Time measured = unix_time - read(clock);
  auto* offset = static_cast<Time*>(g_object_get_qdata(G_OBJECT(clock), quark));
  if (offset == nullptr) {
    offset = new Time(measured);
    g_object_set_qdata_full(G_OBJECT(clock), quark, offset,
                            [](gpointer data) { delete static_cast<Time*>(data); });
  }
  // The system clock stands still while the machine sleeps, and a board with no battery learns the
  // date after it has booted. Follow such jumps, but only forwards: stamps never decrease.
  if (G_OBJECT_TYPE(clock) == GST_TYPE_SYSTEM_CLOCK && measured > *offset + kSecond) {
    *offset = measured;
  }
  return *offset;
}

Handle<GstClock> clock_of(GstElement* element) {
  GstClock* clock = gst_element_get_clock(element);
  return own(clock != nullptr ? clock : gst_system_clock_obtain());
}

}  // namespace

LiveClock::LiveClock(GstElement* element)
    : clock_(clock_of(element)), offset_(offset_of(clock_.get())) {}

Time LiveClock::now() const { return read(clock_.get()) + offset_; }

GstClockTime LiveClock::clock_time(Time time) const {
  constexpr auto kLatest = static_cast<Time>(G_MAXINT64 / GST_USECOND);
  return static_cast<GstClockTime>(std::clamp(time, offset_, offset_ + kLatest) - offset_) *
         GST_USECOND;
}

}  // namespace ldv::gst
