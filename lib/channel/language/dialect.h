// What a query may have beyond SQLite's SELECT, rewritten to what SQLite has.
#pragma once

#include <span>

#include "channel/definitions.h"
#include "channel/language/tokens.h"

namespace ldv::channel {

// The column that is_new(alias) reads.
inline constexpr std::string_view kNewColumn = "ldv_new";
// Of four numbers: the latitude and longitude of one place, and of another.
inline constexpr std::string_view kDistanceFunction = "ldv_distance";

// A LET's name becomes its expression, is_new(a) becomes a.ldv_new, and the first parameter ?1.
Tokens to_sqlite(Tokens tokens, std::span<const Parameter> parameters);

// Makes one call of each spatial_distance(create_point(...), create_point(...)).
Tokens join_distances(Tokens tokens);

// Of a parameter in what to_sqlite() returns, from 0.
std::size_t parameter_index(const Token& token);

}  // namespace ldv::channel
