// Reads the parts of a view from JSON and CSV.
#pragma once

#include <optional>

#include "format/document.h"
#include "format/view_step.h"

namespace ldv::format {

// These throw if the text is not what it should be, with a message that continues "line 7".

// From the fields `source` and `value`. The others are its attributes.
Row read_row(const Record& record, Time stamp);
// kNoTime if it is empty.
Time read_stamp(std::string_view text);
// 0 if it is empty.
std::uint64_t read_count(std::string_view text);

// Nothing unless it has the shape of a notification: the arrays `set` and `removed`, and no source.
std::optional<ViewStep> read_view_step(const Node& line);

}  // namespace ldv::format
