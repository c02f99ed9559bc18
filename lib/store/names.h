// Names and text as SQL spells and compares them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace ldv::store {

// The case of ASCII letters does not count.
constexpr bool same_name(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

// Those of our own tables and columns, and of SQLite's.
constexpr bool is_reserved_name(std::string_view name) {
  return same_name(name.substr(0, 4), "ldv_") || same_name(name.substr(0, 7), "sqlite_");
}

inline std::string enclosed(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char c : text) out.append(c == quote ? 2 : 1, c);
  return out + quote;
}

// In backticks, since SQLite may take a name in double quotes for text.
inline std::string quoted_name(std::string_view name) { return enclosed(name, '`'); }
inline std::string quoted_text(std::string_view text) { return enclosed(text, '\''); }

}  // namespace ldv::store
