// A view as a table for people, which redraws itself in place on a terminal.
#pragma once

#include <span>
#include <string>

#include "view/tolerance.h"

namespace ldv::format {

// The lines of the table, at most `height` of them. `rows` are in rank order.
std::vector<std::string> table_lines(Time time, std::span<const Row> rows,
                                     const AttributeChoice& attributes, std::size_t height);

// The control codes and text that replace the table drawn before. Until the `last` drawing the
// cursor is left above the table, so that warnings land there and are not drawn over.
std::string draw_in_place(const std::vector<std::string>& lines, bool last);

}  // namespace ldv::format
