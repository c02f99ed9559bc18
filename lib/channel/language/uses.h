// What a channel's body does with each of its parameters, and with the clock.
#pragma once

#include <span>

#include "channel/definitions.h"
#include "channel/language/tokens.h"

namespace ldv::channel {

// `query` is from join_distances(), and `fields` are those of the datasets that it reads. A
// parameter is a latitude, a longitude or a distance only if it is nothing else.
void find_uses(TokenSpan query, std::span<const store::DeclaredField> fields,
               std::span<Parameter> parameters);

// As with unixepoch(), 'now' and CURRENT_TIMESTAMP.
bool reads_clock(TokenSpan query);

}  // namespace ldv::channel
