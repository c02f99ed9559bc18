// Numbers as programs and spreadsheets write them.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "core/value.h"

namespace ldv::format {

// What a table uses. It only decides cells that can be read in two ways, such as 1,234.
enum class DecimalMark : std::uint8_t {
  kPoint,   // 1,234 is 1234.
  kComma,   // 1.234 is 1234.
  kEither,  // Both are a little over 1.
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// A number with no exponent and at most 18 digits: `digits` / 10^`decimals`.
struct Decimal {
  std::int64_t digits = 0;
  int decimals = 0;
};

[[gnu::always_inline]] inline std::optional<Decimal> read_decimal(std::string_view text) {
  constexpr std::size_t kMaxDigits = 18;
  const bool negative = !text.empty() && text[0] == '-';
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > kMaxDigits) return std::nullopt;
  std::int64_t digits = 0;
  std::size_t i = 0;
  for (; i < text.size() && is_digit(text[i]); ++i) digits = digits * 10 + (text[i] - '0');
  std::size_t decimals = 0;
  if (i + 1 < text.size() && text[i] == '.') {
    decimals = text.size() - ++i;
    for (; i < text.size() && is_digit(text[i]); ++i) digits = digits * 10 + (text[i] - '0');
  }
  if (i < text.size()) return std::nullopt;
  return Decimal{negative ? -digits : digits, static_cast<int>(decimals)};
}

inline constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// A Decimal of up to about 16 digits, as most numbers are.
[[gnu::always_inline]] inline std::optional<double> read_short_number(std::string_view text) {
  // Both operands are exact, so the quotient is correctly rounded.
  constexpr std::int64_t kExact = std::int64_t{1} << 53U;
  const auto decimal = read_decimal(text);
  if (!decimal || std::abs(decimal->digits) >= kExact) return std::nullopt;
  return static_cast<double>(decimal->digits) /
         static_cast<double>(kPowersOfTen[decimal->decimals]);
}

// As parse_number(), and quicker for short decimals.
inline std::optional<double> read_number(std::string_view text) {
  if (const auto number = read_short_number(text)) return number;
  return parse_number(text);
}

// The length of the JSON number that `text` starts with, or 0.
inline std::size_t json_number_length(std::string_view text) {
  std::size_t i = 0;
  const auto accept = [&](char c) { return i < text.size() && text[i] == c && ++i > 0; };
  const auto accept_digits = [&] {
    const std::size_t start = i;
    while (i < text.size() && is_digit(text[i])) ++i;
    return i > start;
  };
  accept('-');
  if (!accept('0') && !accept_digits()) return 0;
  if (accept('.') && !accept_digits()) return 0;
  if (accept('e') || accept('E')) {
    if (!accept('+')) accept('-');
    if (!accept_digits()) return 0;
  }
  return i;
}

// Also takes a decimal comma, grouped thousands and a typographic minus.
std::optional<double> read_cell_number(std::string_view text, DecimalMark mark);

// The mark that `text` shows its table to use, if it is a number that can be read in only one way.
std::optional<DecimalMark> decimal_mark_of(std::string_view text);

}  // namespace ldv::format
