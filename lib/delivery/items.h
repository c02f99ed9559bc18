// What a sink sends: readings, and changes of a view, whole or row by row.
#pragma once

#include <functional>

#include "delivery/backlog.h"
#include "view/readings.h"

namespace ldv::delivery {

// Readings of one source on different topics, such as traffic and alert, are different subjects.
std::string subject_of(const Reading& reading);
std::string json_of(const Reading& reading);

// Gives each row as a reading. One that has left has a null value, and `removed` set.
void for_each_row(const Notification& change, const std::function<void(const Reading&)>& visit);
bool is_removed_row(const Reading& reading);

}  // namespace ldv::delivery
