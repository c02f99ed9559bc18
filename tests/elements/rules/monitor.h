// Holds our elements to GStreamer's rules for what passes through a pad, as gst-validate would.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "tests/support/pipeline.h"

namespace ldv::test {

// Each is "ELEMENT.PAD: what was wrong", or "leaked TYPE".
using Breaches = std::set<std::string>;

// Runs `scenario` with a probe on every pad of the elements whose factory's name starts with ldv,
// and under GStreamer's leaks tracer. To see what becomes of serialized events, it sends one after
// each buffer that such an element takes.
Breaches monitor(const std::string& description, const std::function<void(Pipeline&)>& scenario);

}  // namespace ldv::test
