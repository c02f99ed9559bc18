// Open alerts as the text of a state file.
#pragma once

#include "alert/tracker.h"

namespace ldv::alert {

std::string save_alerts(const std::vector<OpenAlert>& alerts);
// Throws if the text is damaged, or of another version.
std::vector<OpenAlert> load_alerts(std::string_view text);

}  // namespace ldv::alert
