#include "channel/mail/prose.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "channel/form/titles.h"

namespace ldv::channel::mail {
namespace {

constexpr absl::string_view kZero("\0", 1);

// A computed number is cut to what a person reads. One that was typed, such as a place, is short.
std::string shown(const format::Node& value) {
  constexpr std::size_t kLongNumber = 12;
  const bool is_long = value.kind == format::Field::Kind::kNumber &&
                       value.text.size() > kLongNumber && value.text.find('.') != std::string::npos;
  const double number = is_long ? parse_number(value.text).value_or(0) : 0;
  if (!is_long) return value.text;
  return std::abs(number) < 1 ? absl::StrFormat("%.3g", number) : absl::StrFormat("%.4f", number);
}

// So that what follows a value's own line break cannot pass for our words.
std::string indented(std::string_view value) {
  return absl::StrReplaceAll(std::string(value), {{"\r", ""}, {"\n", "\n    "}, {kZero, " "}});
}

}  // namespace

std::string escape_html(std::string_view text) {
  return absl::StrReplaceAll(std::string(text), {{"&", "&#38;"},
                                                 {"<", "&#60;"},
                                                 {">", "&#62;"},
                                                 {"\"", "&#34;"},
                                                 {"'", "&#39;"},
                                                 {kZero, " "}});
}

Prose& Prose::heading(std::string_view text) { return add("h2", text); }
Prose& Prose::paragraph(std::string_view text) { return text.empty() ? *this : add("p", text); }
Prose& Prose::lines(std::string_view text) { return add("pre", text); }

Prose& Prose::link(std::string_view label, std::string_view uri) {
  text_.append(label).append(":\n").append(uri) += "\n\n";
  html_ += "<p><a href=\"" + escape_html(uri) + "\">" + escape_html(label) + "</a></p>\n";
  return *this;
}

Prose& Prose::results(const format::Node& rows) {
  std::vector<std::string_view> names;
  for (const format::Node& row : rows.children) {
    for (const format::Node& value : row.children) {
      if (std::ranges::count(names, value.name) == 0) names.emplace_back(value.name);
      text_.append(value.name).append(": ").append(indented(shown(value))) += '\n';
    }
    text_ += '\n';
  }
  html_ += "<table cellpadding=\"4\">\n<tr>";
  for (const std::string_view name : names)
    html_ += "<th align=\"left\">" + escape_html(form::title_of(name)) + "</th>";
  for (const format::Node& row : rows.children) {
    html_ += "</tr>\n<tr>";
    for (const std::string_view name : names) {
      const format::Node* value = row.child(name);
      html_ += "<td>" + (value == nullptr ? "" : escape_html(shown(*value))) + "</td>";
    }
  }
  html_ += "</tr>\n</table>\n";
  return *this;
}

Prose& Prose::add(std::string_view tag, std::string_view text) {
  text_.append(text) += "\n\n";
  html_.append("<").append(tag).append(">" + escape_html(text) + "</").append(tag) += ">\n";
  return *this;
}

}  // namespace ldv::channel::mail
