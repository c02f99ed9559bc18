// A replica of a stage that is given as a gst-launch-1.0 description.
#pragma once

#include <string>

#include "cluster/stage.h"

namespace ldv::gst {

// It is fed a recording, so that it goes by the readings' own times and a replay gives the same
// state. Throws unless the description takes readings and gives readings.
std::unique_ptr<cluster::Stage> make_bin_stage(const std::string& description);

}  // namespace ldv::gst
