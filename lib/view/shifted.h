// Times of a view, moved by the correction of a wall clock that has been set.
#pragma once

#include "view/notifier.h"

namespace ldv {

inline Time shifted(Time time, Time correction) {
  return time == kNoTime ? kNoTime : time + correction;
}

inline Notification shifted(Notification notification, Time correction) {
  notification.time = shifted(notification.time, correction);
  return notification;
}

}  // namespace ldv
