// What a client's `where` would cost, found by trying it on a few of the readings.
#pragma once

#include "server/history.h"
#include "view/selector/selector.h"

namespace ldv::server {

// Processor time, for all of `part`. Finding it takes a few hundredths of a second at most.
Time cost_of(const Selector& selector, const History::Part& part);

}  // namespace ldv::server
