#include "core/value.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace ldv {
namespace {

template <typename Number>
void append_chars(std::string& out, Number number) {
  std::array<char, 32> text;
  out.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

void append_number(std::string& out, double number) {
  // Left to itself, to_chars writes 100000 as 1e+05.
  if (std::abs(number) < 1e15 && number == std::trunc(number)) {
    append_chars(out, static_cast<std::int64_t>(number));
  } else {
    append_chars(out, number);
  }
}

void append_seconds(std::string& out, Time time) {
  if (time < 0) out += '-';
  append_chars(out, std::abs(time / kSecond));
  const Time fraction = std::abs(time % kSecond);
  if (fraction == 0) return;
  const std::size_t point = out.size();
  append_chars(out, kSecond + fraction);  // The leading 1 keeps the zeros after the point.
  out[point] = '.';
  out.resize(out.find_last_not_of('0') + 1);
}

std::string to_text(const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return std::string(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  std::string text;
  if (const auto* number = std::get_if<double>(&value)) append_number(text, *number);
  return text;
}

}  // namespace ldv
