// The value of an attribute, and numbers as text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/time.h"

namespace ldv {

// What a search in a text gives when it finds nothing.
inline constexpr std::size_t kNowhere = std::string_view::npos;

using Null = std::monostate;
// Text is borrowed from the attributes that it was found in.
using Value = std::variant<Null, bool, double, std::string_view>;

// The finite number that the whole of `text` spells, in the C locale.
std::optional<double> parse_number(std::string_view text);

// Appends the shortest text that reads back as `number`.
void append_number(std::string& out, double number);

// Appends seconds with up to six decimals and no trailing zeros.
void append_seconds(std::string& out, Time time);

// Text as it is, "true" or "false", a number as above, and "" for null.
std::string to_text(const Value& value);

inline std::string in_mebibytes(std::size_t bytes) { return std::to_string(bytes >> 20U) + " MiB"; }

}  // namespace ldv
