// The pipeline that `ldv watch` runs.
#pragma once

#include <glib.h>

#include "tools/launch_line.h"
#include "tools/watch/settings.h"

namespace ldv::tools::watch {

inline constexpr const char* kDashboard = "dashboard";  // The name of the ldvserversink.
inline constexpr const char* kPrinter = "printer";      // And of the fdsink for --alerts.

// Adds the defaults that are not the elements' own. Throws if settings do not go together.
Values with_defaults(Values values);
// `values` has its defaults.
LaunchLine describe_job(const Values& values);

// The folder for these cameras if state-dir is not set.
std::string default_state_dir(const std::string& cameras);
// Holds a state folder for each set of cameras that was given none. It is inline since
// `ldv cameras` is also built without `ldv watch`.
inline std::string state_home() { return std::string(g_get_user_state_dir()) + "/ldv"; }

}  // namespace ldv::tools::watch
