#include "channel/mail/own_words.h"

#include <libxml/HTMLparser.h>

#include <algorithm>

#include "core/handle.h"
#include "core/text.h"

namespace ldv::channel::mail {
namespace {

std::string_view view_of(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

void append_words(std::string_view words, bool preformatted, std::string& text) {
  for (const char c : words) {
    const bool is_space = !preformatted && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
    if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : c;
  }
}

void append_text(const xmlNode* node, bool preformatted, std::string& text) {
  for (; node != nullptr; node = node->next) {
    if (node->type == XML_TEXT_NODE) append_words(view_of(node->content), preformatted, text);
    const std::string_view name = view_of(node->name);
    if (node->type != XML_ELEMENT_NODE || is_any(name, {"head", "style", "script"})) continue;
    if (is_any(name, {"blockquote", "hr"})) {
      text += name == "hr" ? "\n________\n" : "\n>\n";
      continue;
    }
    const bool is_block = is_any(name, {"br", "p", "div", "li", "tr", "pre", "h1", "h2", "h3"});
    if (is_block) text += '\n';
    append_text(node->children, preformatted || name == "pre", text);
    if (is_block) text += '\n';
  }
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// A signature, or the rule or header ("From:", in any language) above an unquoted original.
bool ends_own_words(std::string_view line, std::string_view our_address) {
  const std::size_t colon = line.find(':');
  const bool is_header = colon < line.find_last_not_of(':') &&
                         trim(line.substr(0, colon)).find(' ') == std::string_view::npos;
  return line == "--" || line.starts_with("-----") || line.starts_with("________") ||
         (is_header && line.find(our_address, colon) != std::string_view::npos);
}

}  // namespace

std::string text_of_html(const std::string& html) {
  const Handle<xmlDoc, xmlFreeDoc> document(htmlReadMemory(
      html.data(), static_cast<int>(html.size()), nullptr, "UTF-8",
      HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC));
  std::string text;
  if (document) append_text(document->children, false, text);
  for (std::size_t at = 0; (at = text.find("\u00a0", at)) != std::string::npos;)
    text.replace(at, 2, " ");
  return text;
}

std::string join_flowed_lines(std::string_view text, bool delete_space) {
  std::string joined;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    // A field that was left empty may end in a space too.
    const bool flows = line.ends_with(' ') && line != "-- " && !line.starts_with('>') &&
                       !text.starts_with('>') && !line.ends_with(": ");
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (flows && delete_space && !line.empty()) line.remove_suffix(1);
    joined.append(line).append(flows ? "" : "\n");
  }
  return joined;
}

std::vector<std::string> own_lines(std::string_view text, std::string_view our_address) {
  std::vector<std::string> lines;
  bool after_own = false;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (line.empty()) continue;
    const bool quoted = line.starts_with('>');
    if (!quoted && ends_own_words(line, our_address)) break;
    if (!quoted) {
      lines.emplace_back(line);
    } else if (after_own && lines.back().ends_with(':')) {
      // "On Monday, Alerts <alerts@example.org> wrote:", which may have been wrapped.
      const bool wrapped = lines.size() > 1 && !lines.back().starts_with("On ") &&
                           lines[lines.size() - 2].starts_with("On ");
      lines.resize(lines.size() - (wrapped ? 2 : 1));
    }
    after_own = !quoted;
  }
  return lines;
}

}  // namespace ldv::channel::mail
