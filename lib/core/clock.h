// Real time, for timeouts and for threads of our own. The model and the sensor are given theirs.
#pragma once

#include <glib.h>

#include <stop_token>

#include "core/time.h"

namespace ldv {

// It never jumps.
inline Time steady_now() { return g_get_monotonic_time(); }
// Unix time.
inline Time wall_now() { return g_get_real_time(); }

// False if it was stopped.
bool pause(Time time, const std::stop_token& stop);

}  // namespace ldv
