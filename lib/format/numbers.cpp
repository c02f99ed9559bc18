#include "format/numbers.h"

#include <string>

namespace ldv::format {
namespace {

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::size_t move_digits(std::string_view& text, std::string& out) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  out += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

bool consume_group_mark(std::string_view& text, char decimal_mark) {
  for (const std::string_view mark :
       {decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00A0", "\u202F"}) {
    if (consume(text, mark)) return true;
  }
  return false;
}

std::optional<double> read_with_mark(std::string_view text, char decimal_mark) {
  std::string plain;
  if (consume(text, "-") || consume(text, "\u2212")) plain += '-';
  const bool leading_zero = text.starts_with('0');
  const std::size_t leading = move_digits(text, plain);
  if (leading >= 1 && leading <= 3 && !leading_zero) {
    while (consume_group_mark(text, decimal_mark)) {
      if (move_digits(text, plain) != 3) return std::nullopt;
    }
  }
  if (consume(text, {&decimal_mark, 1})) plain += '.';
  return read_number(plain.append(text));
}

bool may_be_number(std::string_view text) {
  constexpr std::size_t kMaxLength = 400;
  return !text.empty() && text.size() < kMaxLength && (is_digit(text.back()) || text.back() == '.');
}

// What stands before the percent sign; empty if there is none.
std::string_view percentage_in(std::string_view text) {
  if (!text.ends_with('%')) return {};
  text.remove_suffix(1);
  for (const std::string_view space : {" ", "\u00A0", "\u202F"}) {
    if (text.ends_with(space)) text.remove_suffix(space.size());
  }
  return may_be_number(text) && text.find_first_of("eE") == std::string_view::npos ? text : "";
}

}  // namespace

std::optional<double> read_cell_number(std::string_view text, DecimalMark mark) {
  if (!may_be_number(text)) {
    const std::string_view percentage = percentage_in(text);
    if (percentage.empty()) return std::nullopt;
    // A division by 100 would round a second time.
    return read_cell_number(std::string(percentage) + "e-2", mark);
  }
  if (mark != DecimalMark::kComma) {
    if (const auto number = read_number(text)) return number;
  }
  const bool point_first = mark == DecimalMark::kPoint;
  if (const auto number = read_with_mark(text, point_first ? '.' : ',')) return number;
  return read_with_mark(text, point_first ? ',' : '.');
}

std::optional<DecimalMark> decimal_mark_of(std::string_view text) {
  if (text.ends_with('%')) text = percentage_in(text);
  if (!may_be_number(text) || text.find_first_of(".,") == std::string_view::npos) {
    return std::nullopt;
  }
  const bool point = read_with_mark(text, '.').has_value();
  if (point == read_with_mark(text, ',').has_value()) return std::nullopt;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

}  // namespace ldv::format
