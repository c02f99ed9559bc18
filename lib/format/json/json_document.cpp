#include "format/json/json_document.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "format/limits.h"

namespace ldv::format {
namespace {

namespace ondemand = simdjson::ondemand;

// Parsers keep the memory of their largest input, so only one for small inputs is kept.
constexpr std::size_t kSmallInput = 64 << 10;

class JsonTreeBuilder {
 public:
  explicit JsonTreeBuilder(std::string_view text) : counted_(text.data()) {}

  void read(ondemand::value value, Node& node, std::size_t depth) {
    const std::string_view token = trim(value.raw_json_token());
    line_ += std::count(std::exchange(counted_, token.data()), token.data(), '\n');
    node.line = line_;
    if (token != "{" && token != "[") return read_scalar(value, token, node);
    if (depth == kMaxNesting) throw nested_too_deeply();
    if (token == "{") {
      for (ondemand::field member : value.get_object()) {
        Node& child = node.children.emplace_back();
        child.name = member.unescaped_key().value();
        read(member.value(), child, depth + 1);
      }
      return;
    }
    for (const ondemand::value element : value.get_array()) {
      const auto position = static_cast<std::uint32_t>(node.children.size());
      read(element, node.children.emplace_back(Node{.listed = true, .position = position}),
           depth + 1);
    }
  }

  std::uint32_t line() const { return line_; }

 private:
  static void read_scalar(ondemand::value& value, std::string_view token, Node& node) {
    if (token.starts_with('"')) {
      node.kind = Field::Kind::kText;
      node.text = value.get_string().value();
    } else if (token == "true" || token == "false") {
      node.kind = Field::Kind::kBoolean;
      node.text = token;
    } else if (token == "null" || token == "NaN" || token == "Infinity" || token == "-Infinity") {
      node.kind = Field::Kind::kNull;
    } else if (!token.empty() && json_number_length(token) == token.size()) {
      node.kind = Field::Kind::kNumber;
      node.text = token;
    } else {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
  }

  const char* counted_;
  std::uint32_t line_ = 1;
};

struct Census {
  std::size_t values = 1;
  std::ptrdiff_t open_brackets = 0;
};

Census census_of(std::string_view text) {
  Census census;
  bool in_string = false;
  bool just_opened = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (in_string || c <= ' ') continue;
    const bool opens = c == '{' || c == '[';
    const bool closes = c == '}' || c == ']';
    if (opens) ++census.open_brackets;
    if (closes) --census.open_brackets;
    if (std::exchange(just_opened, opens) ? !closes : c == ',') ++census.values;
  }
  return census;
}

std::string describe(simdjson::error_code code) {
  switch (code) {
    case simdjson::UNCLOSED_STRING:
    case simdjson::UNESCAPED_CHARS:
      return "a string is not closed, or holds a control character";
    case simdjson::STRING_ERROR:
      return "a string has a bad escape";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return "it ends before its brackets are closed";
    case simdjson::EMPTY:
    case simdjson::SCALAR_DOCUMENT_AS_VALUE:
      return "it is no object or array";
    default:
      return "a comma, quote, bracket or value is missing or misplaced";
  }
}

}  // namespace

Node read_json(std::string_view text) {
  if (text.size() > kMaxDocumentBytes) throw document_too_large();
  const Census census = census_of(text);
  if (census.values > kMaxDocumentValues) throw too_many_values();
  thread_local ondemand::parser small_parser;
  ondemand::parser large_parser;
  ondemand::parser& parser = text.size() <= kSmallInput ? small_parser : large_parser;
  // Spaces, so that the last token ends where the text does.
  std::string padded(text.size() + simdjson::SIMDJSON_PADDING, ' ');
  std::ranges::copy(text, padded.begin());

  JsonTreeBuilder builder(padded);
  try {
    ondemand::document document = parser.iterate(padded.data(), text.size(), padded.size());
    const std::string_view whole = trim(text);
    if (!whole.starts_with('{') && !whole.starts_with('[')) {
      throw simdjson::simdjson_error(simdjson::EMPTY);
    }
    // The on-demand parser trusts that there are none, and would read past its index.
    if (census.open_brackets > 0) {
      throw simdjson::simdjson_error(simdjson::INCOMPLETE_ARRAY_OR_OBJECT);
    }
    Node root;
    builder.read(document.get_value(), root, 0);
    if (document.current_location().error() == simdjson::SUCCESS) {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
    return root;
  } catch (const simdjson::simdjson_error& error) {
    const std::string place =
        builder.line() > 1 ? " near its line " + std::to_string(builder.line()) : "";
    throw DocumentError(Error::Kind::kInput,
                        "is not valid JSON" + place + ": " + describe(error.error()));
  }
}

}  // namespace ldv::format
