// A list of numbers that SQL can read as a table.
#pragma once

#include <cstdint>
#include <vector>

#include "store/database.h"

namespace ldv::channel {

// Its one column, `ldv_number`, is left out of a *. `numbers` outlasts every statement that uses
// it.
void add_number_table(store::Database& database, const char* name,
                      const std::vector<std::uint32_t>& numbers);

}  // namespace ldv::channel
