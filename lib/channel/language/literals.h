// The constants in our statements: JSON, with SQL's quotes too, and ISO 8601 durations.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "channel/language/tokens.h"
#include "core/time.h"

namespace ldv::channel {

// In single quotes, a quote is doubled. In double quotes, JSON's escapes work as well.
std::string text_of(const Token& token);

// PT10S, PT0.5S, P1DT12H, P2W. Months and years have no one length, and are not read.
std::optional<Time> read_iso_duration(std::string_view text);

}  // namespace ldv::channel
