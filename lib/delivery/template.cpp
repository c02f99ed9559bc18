#include "delivery/template.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "format/json/json_text.h"
#include "http/url.h"

namespace ldv::delivery {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_in_name(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '.'; }

// Takes a field from the front of `text`, and returns its name. Empty if none is there.
std::string_view take_field(std::string_view& text) {
  if (!text.starts_with('{')) return {};
  const std::size_t braces = text.starts_with("{{") ? 2 : 1;
  const std::string_view rest = text.substr(braces);
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_in_name));
  if (name.empty() || !is_letter(name[0]) ||
      !rest.substr(name.size()).starts_with(std::string(braces, '}'))) {
    return {};
  }
  text.remove_prefix(name.size() + 2 * braces);
  return name;
}

std::string with_entities(std::string_view text, bool quotes_too) {
  std::string out =
      absl::StrReplaceAll(std::string(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
  if (quotes_too) absl::StrReplaceAll({{"\"", "&quot;"}, {"'", "&#39;"}}, &out);
  return out;
}

std::string without_markdown(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (std::string_view("\\*_~`|[]<>#").find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

}  // namespace

Template::Template(std::string_view text, Escaping escaping) : escaping_(escaping) {
  if (text.empty()) return;
  parts_.emplace_back();
  bool quoted = false;
  bool after_backslash = false;
  while (!text.empty()) {
    if (const std::string_view field = take_field(text); !field.empty()) {
      parts_.back().field = field;
      parts_.back().quoted = quoted;
      parts_.emplace_back();
      continue;
    }
    quoted = quoted != (text[0] == '"' && !after_backslash);
    after_backslash = text[0] == '\\' && !after_backslash;
    parts_.back().text += text[0];
    text.remove_prefix(1);
  }
}

std::string Template::fill(const Reading& reading) const {
  std::string out;
  for (const Part& part : parts_) {
    out += part.text;
    if (part.field.empty()) continue;
    Value value = reading.field(part.field);
    if (part.field == "name" && to_text(value).empty()) value = reading.source;
    // A link is escaped as a URL already, and a backslash would break it.
    if (part.field == "picture" && escaping_ == Escaping::kDiscord) {
      out += http::percent_encode(to_text(value), ":/?#[]@!$&'()*+,;=%");
    } else {
      append(out, value, part.quoted);
    }
  }
  return out;
}

void Template::append(std::string& out, const Value& value, bool quoted) const {
  std::string text = to_text(value);
  switch (escaping_) {
    case Escaping::kNone:
      out += text;
      return;
    case Escaping::kUrl:
      out += http::percent_encode(text);
      return;
    case Escaping::kMarkup:
      out += with_entities(text, true);
      return;
    case Escaping::kSlack:
      text = with_entities(text, false);
      break;
    case Escaping::kDiscord:
      text = without_markdown(text);
      break;
    case Escaping::kJson:
      break;
  }
  if (!quoted) return format::append_json_value(out, value);
  std::string json;
  format::append_json_string(json, text);
  out.append(json, 1, json.size() - 2);
}

}  // namespace ldv::delivery
