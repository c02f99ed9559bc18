#include "format/xml/xml_census.h"

#include <algorithm>

#include "format/limits.h"

namespace ldv::format {
namespace {

void skip_past(std::string_view& text, std::string_view end) {
  const std::size_t at = text.find(end);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
}

// Moves to the end of a tag, or to the first declaration inside a DOCTYPE.
std::size_t count_quoted(std::string_view& text) {
  for (std::size_t count = 0;; ++count) {
    const auto* mark = std::ranges::find_if(
        text, [](char c) { return c == '"' || c == '\'' || c == '>' || c == '<'; });
    text.remove_prefix(mark - text.begin());
    if (text.empty() || *mark == '>' || *mark == '<') return count;
    text.remove_prefix(1);
    skip_past(text, {mark, 1});
  }
}

}  // namespace

void check_xml_counts(std::string_view text) {
  std::size_t values = 0;
  std::size_t defaults = 0;  // Any element may be given them all.
  for (skip_past(text, "<"); !text.empty(); skip_past(text, "<")) {
    if (text.starts_with("!--")) {
      skip_past(text, "-->");
    } else if (text.starts_with("![CDATA[")) {
      skip_past(text, "]]>");
    } else if (text.starts_with('?')) {
      skip_past(text, "?>");
    } else if (text.starts_with('!')) {
      defaults += count_quoted(text);
    } else if (!text.starts_with('/')) {
      const std::size_t attributes = count_quoted(text);
      if (attributes + defaults > kMaxXmlAttributes) {
        throw more_than(kMaxXmlAttributes, "attributes on one element");
      }
      values += 1 + attributes;
      if (values > kMaxDocumentValues) throw too_many_values();
    }
  }
}

}  // namespace ldv::format
