#include "channel/language/literals.h"

#include "core/value.h"
#include "format/json/json_document.h"

namespace ldv::channel {

std::string text_of(const Token& token) {
  const std::string& text = token.text;
  if (token.kind != Token::Kind::kDoubleQuoted || text.find('\\') == std::string::npos) {
    return token.name();
  }
  std::string json = "[\"";
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte < ' ') {
      json.append(byte < 16 ? "\\u000" : "\\u001") += "0123456789abcdef"[byte % 16];
    } else if (byte == '"' || byte == '\\') {
      const char escaped = text[++i];
      json.append(escaped == '\'' ? "" : "\\") += escaped;
    } else {
      json += text[i];
    }
  }
  try {
    return format::read_json(json + "\"]").children.at(0).text;
  } catch (const Error&) {
    throw LineError(token.line, "the text " + format::excerpt(token.name()) +
                                    " has a bad escape. Write a backslash as \\\\.");
  }
}

std::optional<Time> read_iso_duration(std::string_view text) {
  if (!text.starts_with('P') || text.ends_with('P') || text.ends_with('T')) return std::nullopt;
  text.remove_prefix(1);
  double seconds = 0;
  const auto read = [&](char unit, double length) {
    const std::size_t end = text.find_first_not_of("0123456789.");
    if (end == std::string_view::npos || text[end] != unit) return;
    if (const auto count = parse_number(text.substr(0, end))) {
      seconds += *count * length;
      text.remove_prefix(end + 1);
    }
  };
  read('W', 604'800);
  read('D', 86'400);
  if (text.starts_with('T')) {
    text.remove_prefix(1);
    read('H', 3600);
    read('M', 60);
    read('S', 1);
  }
  return text.empty() ? std::optional(from_seconds(seconds)) : std::nullopt;
}

}  // namespace ldv::channel
