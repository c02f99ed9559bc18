// Whether a catalogue marks a camera as out of service.
#pragma once

#include <vector>

#include "camera/catalog/table.h"

namespace ldv::camera {

// By row. It goes by flags such as `active` and `disabled`, and by a status such as "offline".
std::vector<bool> find_out_of_service(const Table& table);

}  // namespace ldv::camera
