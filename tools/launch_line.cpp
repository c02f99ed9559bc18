#include "tools/launch_line.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <glib.h>

#include <algorithm>

#include "core/error.h"

namespace ldv::tools {
namespace {

bool is_plain(char c) {
  return absl::ascii_isalnum(c) || std::string_view("_./:@%+,-=").find(c) != std::string_view::npos;
}

// GStreamer reads a value twice. The parser takes off one pair of quotes and one level of
// backslashes. What is then still in quotes has its octal escapes read, and a bare NULL is no text.
std::string for_parser(const std::string& value) {
  if (value != "NULL" && std::ranges::all_of(value, is_plain)) return value;
  const auto is_awkward = [](char c) { return c == '\\' || absl::ascii_iscntrl(c); };
  if (value != "NULL" && !value.starts_with('"') && std::ranges::none_of(value, is_awkward)) {
    return '"' + absl::StrReplaceAll(value, {{"\"", "\\\""}}) + '"';
  }
  std::string octal;
  for (const char c : value) {
    octal += is_plain(c) ? std::string(1, c)
                         : absl::StrFormat(R"(\\%03o)", static_cast<unsigned char>(c));
  }
  return R"("\")" + octal + R"(\"")";
}

}  // namespace

LaunchLine& LaunchLine::add(const std::string& word) {
  words_.push_back(word);
  return *this;
}

LaunchLine& LaunchLine::set(const std::string& property, const std::string& value) {
  if (!g_utf8_validate(value.data(), std::ssize(value), nullptr)) {
    throw Error(Error::Kind::kSetting, property + " is not UTF-8, which GStreamer needs.");
  }
  return value.empty() ? *this : add(property + '=' + for_parser(value));
}

std::string LaunchLine::for_shell() const {
  std::string line = "gst-launch-1.0 -q -e --no-position";
  for (const std::string& word : words_) {
    const std::string_view plain(word.begin(), std::ranges::find_if_not(word, is_plain));
    line.append(" ").append(word == "!" ? word : plain);
    if (word == "!" || plain == word) continue;
    line += '\'' + absl::StrReplaceAll(word.substr(plain.size()), {{"'", R"('\'')"}}) + '\'';
  }
  return line;
}

}  // namespace ldv::tools
