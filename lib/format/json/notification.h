// What clients are sent, as JSON. Each function appends one object, with no line end.
#pragma once

#include <span>
#include <string>

#include "view/notifier.h"
#include "view/window/window_events.h"

namespace ldv::format {

// {"time":…,"seq":…,"set":[…],"removed":[…]}, and "rows" if `rows` is given.
void append_notification(std::string& out, const Notification& notification,
                         const AttributeChoice& attributes, const std::vector<Row>* rows = nullptr);

// {"time":…,"rows":[…]}. The time is null if it is kNoTime.
void append_state(std::string& out, Time time, std::span<const Row> rows,
                  const AttributeChoice& attributes);

// {"time":…,"event":…,"source":…}
void append_event(std::string& out, const WindowEvent& event);

}  // namespace ldv::format
