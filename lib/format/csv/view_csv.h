// A view at one instant, as a table for a spreadsheet.
#pragma once

#include <span>
#include <string>

#include "view/tolerance.h"

namespace ldv::format {

// A header, and a line for each row. No cell is a formula.
std::string view_as_csv(std::span<const Row> rows, const AttributeChoice& attributes);

}  // namespace ldv::format
