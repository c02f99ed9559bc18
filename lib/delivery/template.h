// Text with a reading's fields in it, as in "Jam at {name}", escaped for where they go.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "view/readings.h"

namespace ldv::delivery {

enum class Escaping {
  kNone,
  kJson,     // Inside quotes a field is text; outside them it is a JSON value.
  kUrl,      // Also for forms and MQTT topics.
  kMarkup,   // HTML or XML.
  kSlack,    // JSON, whose text can hold no link or mention.
  kDiscord,  // JSON, whose text can hold no Markdown.
};

// A field is {NAME} or {{NAME}}; any other brace stands for itself. A missing field is empty, or
// null as a JSON value, but {name} falls back on the source.
class Template {
 public:
  Template() = default;
  Template(std::string_view text, Escaping escaping);

  bool empty() const { return parts_.empty(); }
  bool has_fields() const { return parts_.size() > 1; }
  std::string fill(const Reading& reading) const;

 private:
  struct Part {
    std::string text;
    std::string field;  // Follows the text. Empty in the last part.
    bool quoted = false;
  };

  void append(std::string& out, const Value& value, bool quoted) const;

  std::vector<Part> parts_;
  Escaping escaping_ = Escaping::kNone;
};

}  // namespace ldv::delivery
