// One value of a row, a record or a subscription.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "core/value.h"

namespace ldv::store {

// Unlike a Value, it owns its text and keeps all 64 bits of an integer.
using Cell = std::variant<Null, bool, std::int64_t, double, std::string>;

}  // namespace ldv::store
