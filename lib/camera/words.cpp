#include "camera/words.h"

#include <glib.h>

#include <algorithm>

namespace ldv::camera {

bool contains_any(std::string_view text, Words parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char last = ' ';
  const auto in_word = [](char c) { return g_ascii_isalnum(c) || (c & 0x80) != 0; };
  for (std::size_t i = 0; i < name.size(); last = name[i++]) {
    const char c = name[i];
    if (!in_word(c)) continue;
    const bool lower_follows = i + 1 < name.size() && g_ascii_islower(name[i + 1]);
    const bool hump = g_ascii_isupper(c) && (g_ascii_islower(last) || lower_follows);
    if (!in_word(last) || hump || g_ascii_isdigit(c) != g_ascii_isdigit(last)) words.emplace_back();
    words.back() += g_ascii_tolower(c);
  }
  return words;
}

bool has_word(std::string_view name, Words words) {
  return std::ranges::any_of(words_of(name),
                             [&](const std::string& word) { return is_any(word, words); });
}

std::string plain_name(std::string_view name) {
  std::string plain;
  name = name.substr(0, name.find_last_not_of('.') + 1);
  for (const std::string& word : words_of(name.substr(name.rfind('.') + 1))) plain += word;
  return plain;
}

}  // namespace ldv::camera
