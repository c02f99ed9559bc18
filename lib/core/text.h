// White space, lists and letter case.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace ldv {

// Without the white space around it, no-break spaces included.
std::string_view trim(std::string_view text);

// The items of a list that a user wrote, trimmed. Empty ones are left out.
std::vector<std::string> list_items(std::string_view list, const char* separators = ",");

// Only ASCII's letters change.
std::string lower(std::string_view text);

inline bool is_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, text) > 0;
}

}  // namespace ldv
