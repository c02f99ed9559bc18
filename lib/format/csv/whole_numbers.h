// A line of CSV that holds only whole numbers, read without the cost of a general reader.
#pragma once

#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

namespace ldv::format {

// False unless the line has just as many as `numbers`. Any of , ; and tab may part them.
inline bool read_whole_numbers(std::string_view line, std::span<std::int32_t> numbers) {
  const char* at = line.data();
  const char* const end = at + line.size();
  const auto skip_padding = [&] {
    while (at != end && (*at == ' ' || *at == '"' || *at == '\r')) ++at;
  };
  for (std::int32_t& number : numbers) {
    skip_padding();
    const auto [next, error] = std::from_chars(at, end, number);
    if (error != std::errc()) return false;
    at = next;
    skip_padding();
    if (at == end) return &number == &numbers.back();
    if (*at != ',' && *at != ';' && *at != '\t') return false;
    ++at;
  }
  skip_padding();
  return at == end;
}

}  // namespace ldv::format
