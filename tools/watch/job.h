// The pipeline that `ldv watch` runs.
#pragma once

#include "tools/launch_line.h"
#include "tools/watch/settings.h"

namespace ldv::tools::watch {

inline constexpr const char* kDashboard = "dashboard";  // The name of the ldvserversink.

// Adds the defaults that are not the elements' own. Throws if settings do not go together.
Values with_defaults(Values values);
// `values` has its defaults.
LaunchLine describe_job(const Values& values);

// Holds a state folder for each set of cameras that was given none.
std::string state_home();

}  // namespace ldv::tools::watch
