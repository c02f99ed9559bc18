// Pieces of JSON, appended to a string. Millions of lines a second leave no time to build trees.
#pragma once

#include <string>
#include <string_view>

#include "core/value.h"

namespace ldv::format {

// Quoted and escaped. Bytes that are not UTF-8 become U+FFFD, so the result is always valid JSON.
void append_json_string(std::string& out, std::string_view text);

// A number that is not finite is written as null.
void append_json_value(std::string& out, const Value& value);

// `,"name":value`
void append_json_member(std::string& out, std::string_view name, const Value& value);

}  // namespace ldv::format
