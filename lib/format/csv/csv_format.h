// The columns that our own CSV has, for its reader and its writer.
#pragma once

#include <string_view>

namespace ldv::format {

// The last column of the tables that we write. It is empty, or JSON that says how the row differs
// from its cells: {"with":{"a field with no column":1},"without":["a column that it lacks"]}.
inline constexpr std::string_view kExtraColumn = "ldv:extra";
// The first columns of a view. `remaining` counts down the rows of an instant.
inline constexpr std::string_view kViewColumns = "time,seq,change,remaining,source,value,stamp";

}  // namespace ldv::format
