#include "format/json/json_shape.h"

#include <cstring>

namespace ldv::format {
namespace {

// The end of the string that starts at `at`, in valid JSON.
std::size_t string_end(std::string_view text, std::size_t at) {
  for (++at; text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at + 1;
}

template <typename Word>
bool same_word(const char* a, const char* b) {
  Word first;
  Word second;
  std::memcpy(&first, a, sizeof first);
  std::memcpy(&second, b, sizeof second);
  return first == second;
}

// For pieces this short, a call to memcmp would cost more than the comparison.
bool starts_with(std::string_view text, std::string_view start) {
  const std::size_t size = start.size();
  if (text.size() < size) return false;
  if (size == 1) return text[0] == start[0];
  if (size < 4 || size > 16) return text.starts_with(start);
  if (size < 8) {
    return same_word<std::uint32_t>(text.data(), start.data()) &&
           same_word<std::uint32_t>(text.data() + size - 4, start.data() + size - 4);
  }
  return same_word<std::uint64_t>(text.data(), start.data()) &&
         same_word<std::uint64_t>(text.data() + size - 8, start.data() + size - 8);
}

std::size_t match_string(std::string_view text, Field& field) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') {
    if (text[end] == '\\' || static_cast<unsigned char>(text[end]) < ' ') return 0;
    ++end;
  }
  if (end == text.size()) return 0;
  field.text = {text.data() + 1, end - 1};
  field.kind = Field::Kind::kText;
  return end + 1;
}

std::size_t match_value(std::string_view text, Field& field) {
  if (text.empty()) return 0;
  if (text[0] == '"') return match_string(text, field);
  if (const std::size_t length = json_number_length(text); length > 0) {
    field.text = {text.data(), length};
    field.kind = Field::Kind::kNumber;
    return length;
  }
  for (const std::string_view word : {"null", "true", "false"}) {
    if (!text.starts_with(word)) continue;
    field.text = word == "null" ? std::string_view() : word;
    field.kind = word == "null" ? Field::Kind::kNull : Field::Kind::kBoolean;
    return word.size();
  }
  return 0;
}

}  // namespace

JsonShape::JsonShape(std::string_view line, std::span<const Field> fields) {
  constexpr std::string_view kSpace = " \t\r\n";
  constexpr std::string_view kNoValue = " \t\r\n{}[],:";
  std::size_t start = 0;
  for (std::size_t at = 0; (at = line.find_first_not_of(kNoValue, at)) != std::string_view::npos;) {
    const std::size_t end =
        line[at] == '"' ? string_end(line, at) : line.find_first_of(kNoValue, at);
    if (line[line.find_first_not_of(kSpace, end)] != ':') {
      between_.emplace_back(line.substr(start, at - start));
      start = end;
    }
    at = end;
  }
  between_.emplace_back(line.substr(start));

  for (const Field& field : fields) names_.emplace_back(field.name);
  for (const std::string& name : names_) fields_.push_back({name});
}

std::size_t JsonShape::match(std::string_view text) {
  const std::size_t size = text.size();
  const std::string* between = between_.data();
  for (Field& field : fields_) {
    if (!starts_with(text, *between)) return 0;
    text.remove_prefix((between++)->size());
    const std::size_t length = match_value(text, field);
    if (length == 0) return 0;
    text.remove_prefix(length);
  }
  return starts_with(text, *between) ? size - text.size() + between->size() : 0;
}

}  // namespace ldv::format
