// What we tell people, written once for plain text and for HTML. All that is passed in is text.
#pragma once

#include <string>
#include <string_view>

#include "format/document.h"

namespace ldv::channel::mail {

std::string escape_html(std::string_view text);

class Prose {
 public:
  Prose& heading(std::string_view text);
  Prose& paragraph(std::string_view text);
  // Shown as they are, to be copied.
  Prose& lines(std::string_view text);
  Prose& link(std::string_view label, std::string_view uri);
  // A JSON array of a channel's rows.
  Prose& results(const format::Node& rows);

  const std::string& text() const { return text_; }
  const std::string& html() const { return html_; }

 private:
  Prose& add(std::string_view tag, std::string_view text);

  std::string text_;
  std::string html_;
};

}  // namespace ldv::channel::mail
