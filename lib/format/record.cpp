#include "format/record.h"

#include <glib.h>

#include <algorithm>
#include <atomic>

#include "core/text.h"
#include "format/json/json_text.h"

namespace ldv::format {
namespace {

bool is_code(std::string_view text) {
  constexpr std::size_t kExactDigits = 15;
  if (text.size() > 1 && text[0] == '0' && is_digit(text[1])) return true;
  return text.size() > kExactDigits && std::ranges::all_of(text, is_digit);
}

bool spells(std::string_view text, std::string_view word) {
  return text.size() == word.size() &&
         g_ascii_strncasecmp(text.data(), word.data(), word.size()) == 0;
}

}  // namespace

std::optional<double> Record::number(const Field& field) const {
  if (field.kind == Field::Kind::kCell) return read_cell_number(field.text, decimal_mark);
  return read_number(field.kind == Field::Kind::kText ? trim(field.text) : field.text);
}

Value Record::value(const Field& field) const {
  switch (field.kind) {
    case Field::Kind::kText:
      return field.text;
    case Field::Kind::kBoolean:
      return field.text == "true";
    case Field::Kind::kNumber:
      if (const auto read = read_number(field.text)) return *read;
      return Null();
    case Field::Kind::kCell:
      if (is_code(field.text)) return field.text;
      if (const auto read = number(field)) return *read;
      if (spells(field.text, "true")) return true;
      if (spells(field.text, "false")) return false;
      return field.text;
    default:
      return Null();
  }
}

std::uint64_t new_shape() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

std::string fold_name(std::string_view name) {
  std::string folded;
  for (const char c : trim(name)) {
    if (c != ' ' && c != '-' && c != '_') folded += g_ascii_tolower(c);
  }
  return folded;
}

std::string_view leaf_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLength = 60;
  std::string out;
  append_json_string(out, text.substr(0, kLength));
  if (text.size() > kLength) out += "...";
  return out;
}

std::string list_names(std::span<const Field> fields) {
  constexpr std::size_t kListed = 24;
  std::string out;
  for (const Field& field : fields.first(std::min(fields.size(), kListed))) {
    std::string name = excerpt(field.name);
    if (name.size() == field.name.size() + 2) name = field.name;
    out.append(out.empty() ? "" : ", ").append(name);
  }
  if (fields.size() > kListed) out += " and " + std::to_string(fields.size() - kListed) + " more";
  return out.empty() ? "none" : out;
}

}  // namespace ldv::format
