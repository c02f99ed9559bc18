#include "format/json/json_text.h"

#include <glib.h>

#include <algorithm>
#include <cmath>

namespace ldv::format {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

// The length of the well-formed multi-byte sequence that `text` starts with, or 0.
std::size_t utf8_length(std::string_view text) {
  const gunichar character = g_utf8_get_char_validated(text.data(), std::ssize(text));
  return character >= 0x80 && character <= 0x10FFFF ? g_unichar_to_utf8(character, nullptr) : 0;
}

void append_escape(std::string& out, unsigned char c) {
  constexpr std::string_view kSpecial = "\"\\\n\r\t";
  constexpr std::string_view kLetters = "\"\\nrt";
  constexpr std::string_view kDigits = "0123456789abcdef";
  if (const std::size_t i = kSpecial.find(static_cast<char>(c)); i != std::string_view::npos) {
    out.append({'\\', kLetters[i]});
  } else if (c < 0x80) {
    out.append("\\u00").append({kDigits[c >> 4U], kDigits[c & 15U]});
  } else {
    out += "\uFFFD";
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    if (length == 0) length = utf8_length(text);
    if (length == 0) append_escape(out, text[0]);
    out.append(text.data(), length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out += '"';
}

void append_json_value(std::string& out, const Value& value) {
  const auto* number = std::get_if<double>(&value);
  if (number != nullptr && std::isfinite(*number)) {
    append_number(out, *number);
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    append_json_string(out, *text);
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    out += *flag ? "true" : "false";
  } else {
    out += "null";
  }
}

[[gnu::flatten]] void append_json_member(std::string& out, std::string_view name,
                                         const Value& value) {
  out += ',';
  append_json_string(out, name);
  out += ':';
  append_json_value(out, value);
}

}  // namespace ldv::format
