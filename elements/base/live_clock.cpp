#include "elements/base/live_clock.h"

#include <algorithm>
#include <ctime>
#include <mutex>
#include <utility>

#include "elements/base/questions.h"

namespace ldv::gst {
namespace {

constexpr Time kSmallestJump = kSecond;

Time read(GstClock* clock) { return static_cast<Time>(gst_clock_get_time(clock) / GST_USECOND); }

// The system's monotonic clock stands still meanwhile.
Time time_asleep() {
  timespec since_boot{};
  clock_gettime(CLOCK_BOOTTIME, &since_boot);
  return since_boot.tv_sec * kSecond + since_boot.tv_nsec / 1000 - g_get_monotonic_time();
}

Handle<GstClock> clock_of(GstElement* element) {
  GstClock* clock = gst_element_get_clock(element);
  return own(clock != nullptr ? clock : gst_system_clock_obtain());
}

}  // namespace

LiveClock::LiveClock(GstElement* element)
    : clock_(clock_of(element)), offsets_(offsets_of(clock_.get())) {}

// They are kept on the clock. Only the system's own clock is known to keep pace with the wall
// clock.
LiveClock::Offsets LiveClock::offsets_of(GstClock* clock) {
  static const GQuark quark = g_quark_from_static_string("ldv-unix-offset");
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  const Time before = read(clock);
  const Time slept = time_asleep();
  const Time wall = g_get_real_time();
  const Time after = read(clock);
  auto* offsets = static_cast<Offsets*>(g_object_get_qdata(G_OBJECT(clock), quark));
  if (offsets == nullptr) {
    offsets = new Offsets{.steady = wall - after, .slept = slept};
    g_object_set_qdata_full(G_OBJECT(clock), quark, offsets,
                            [](gpointer data) { delete static_cast<Offsets*>(data); });
  }
  const bool was_held_up = after - before > kSmallestJump / 10;
  if (was_held_up || G_OBJECT_TYPE(clock) != GST_TYPE_SYSTEM_CLOCK) return *offsets;
  if (slept > offsets->slept + kSmallestJump) {
    offsets->steady += slept - std::exchange(offsets->slept, slept);
  }
  const Time measured = wall - after - offsets->steady;
  if (std::abs(measured - offsets->correction) > kSmallestJump) {
    offsets->correction = std::abs(measured) > kSmallestJump ? measured : 0;
  }
  return *offsets;
}

Time LiveClock::now() const { return read(clock_.get()) + offsets_.steady; }

GstClockTime LiveClock::clock_time(Time time) const {
  constexpr auto kLatest = static_cast<Time>(G_MAXINT64 / GST_USECOND);
  const Time zero = offsets_.steady;
  return static_cast<GstClockTime>(std::clamp(time, zero, zero + kLatest) - zero) * GST_USECOND;
}

Time view_correction(GstElement* element, GstPad* pad) {
  const Time correction = LiveClock(element).correction();
  return correction != 0 && ask_upstream(pad, kIsStampedHere) ? correction : 0;
}

}  // namespace ldv::gst
