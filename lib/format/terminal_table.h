// A view as a table for people, which redraws itself in place on a terminal.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "view/tolerance.h"

namespace ldv::format {

using Cells = std::vector<std::string>;

// Users' text must not move the cursor, with control codes of either the 7-bit or the 8-bit kind.
// It is cut after `most` characters.
std::string printable(std::string_view text, std::size_t most = 48);
// A line for each row. None has more cells than the first.
std::vector<std::string> lined_up(const std::vector<Cells>& table,
                                  std::initializer_list<std::size_t> to_the_right = {});

// The lines of the table, at most `height` of them. `rows` are in rank order.
std::vector<std::string> table_lines(Time time, std::span<const Row> rows,
                                     const AttributeChoice& attributes, std::size_t height);

// The control codes and text that replace the table drawn before. Until the `last` drawing the
// cursor is left above the table, so that warnings land there and are not drawn over.
std::string draw_in_place(const std::vector<std::string>& lines, bool last);

}  // namespace ldv::format
