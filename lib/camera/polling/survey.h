// Tries every camera once, a few at a time on each server.
#pragma once

#include <functional>
#include <vector>

#include "camera/polling/poll.h"

namespace ldv::camera {

// Calls `report` on this thread for each camera as its poll ends: with the fault if there was one,
// and else with the first frame. The rules must not be continuous. Stops `tools` at the end.
void survey(const std::vector<Entry>& entries, PollTools& tools,
            const std::function<void(const Entry&, const Frame::Content&)>& report);

}  // namespace ldv::camera
