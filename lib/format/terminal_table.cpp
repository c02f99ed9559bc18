#include "format/terminal_table.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

namespace ldv::format {
namespace {

constexpr int kBarWidth = 20;
constexpr std::size_t kFrameLines = 3;  // The title, the header, and "and N more".
// Earlier times than this (1973) are positions in a recording, not dates.
constexpr Time kFirstDate = 100'000'000 * kSecond;

bool starts_character(char c) { return (c & 0xC0) != 0x80; }
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, starts_character);
}

std::string title(Time time, std::size_t rows) {
  const std::string count = std::to_string(rows) + (rows == 1 ? " row" : " rows");
  if (time == kNoTime) return "Waiting for readings";
  if (time < kFirstDate) return absl::StrFormat("At %.1f s: %s", to_seconds(time), count);
  const std::time_t seconds = time / kSecond;
  std::tm local{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%F %T %Z", localtime_r(&seconds, &local));
  return absl::StrFormat("At %s: %s", text.data(), count);
}

std::string number(double value) {
  const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e12);
  return plain ? absl::StrFormat("%.3f", value) : absl::StrFormat("%.3e", value);
}

// The header and the rows. The bar is for values from 0 to 1, such as congestion.
std::vector<Cells> cells_of(std::span<const Row> rows, const AttributeChoice& attributes) {
  const bool bars =
      std::ranges::all_of(rows, [](const Row& row) { return row.value >= 0 && row.value <= 1; });
  std::vector<Cells> table = {{"#", "source", "value", ""}};
  const auto first_attribute = std::ssize(table[0]);
  for (const Row& row : rows) {
    const std::size_t filled = bars ? std::lround(row.value * kBarWidth) : 0;
    Cells cells = {std::to_string(table.size()), printable(row.source.view()), number(row.value),
                   std::string(filled, '#') + std::string(bars ? kBarWidth - filled : 0, '.')};
    attributes.for_each(row.attributes.view(), [&](std::string_view name, const Value& value) {
      Cells& header = table[0];
      const auto column = static_cast<std::size_t>(
          std::find(header.begin() + first_attribute, header.end(), printable(name)) -
          header.begin());
      if (column == header.size()) header.push_back(printable(name));
      cells.resize(header.size());
      cells[column] = printable(to_text(value));
    });
    table.push_back(std::move(cells));
  }
  return table;
}

}  // namespace

std::string printable(std::string_view text, std::size_t most) {
  std::string shown;
  std::size_t width = 0;
  for (const char c : text) {
    if (starts_character(c) && ++width > most) break;
    const auto byte = static_cast<unsigned char>(c);
    const bool eight_bit = shown.ends_with('\xC2') && byte < 0xA0;
    if (eight_bit) shown.pop_back();
    shown += eight_bit || byte < ' ' || byte == 0x7F ? '?' : c;
  }
  return shown;
}

std::vector<std::string> lined_up(const std::vector<Cells>& table,
                                  std::initializer_list<std::size_t> to_the_right) {
  std::vector<std::string> lines;
  std::vector<std::size_t> widths(table[0].size());
  for (const Cells& cells : table) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], width_of(cells[i]));
  }
  for (const Cells& cells : table) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - width_of(cells[i]), ' ');
      const bool is_number = std::ranges::count(to_the_right, i) > 0;
      if (widths[i] > 0) line += (is_number ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return lines;
}

std::vector<std::string> table_lines(Time time, std::span<const Row> rows,
                                     const AttributeChoice& attributes, std::size_t height) {
  std::vector<std::string> lines = {title(time, rows.size())};
  if (rows.empty()) return lines;
  const std::size_t shown = std::min(rows.size(), std::max(height, kFrameLines + 1) - kFrameLines);
  const std::vector<Cells> table = cells_of(rows.first(shown), attributes);

  for (std::string& line : lined_up(table, {0, 2})) lines.push_back(std::move(line));
  if (shown < rows.size()) lines.push_back("and " + std::to_string(rows.size() - shown) + " more");
  return lines;
}

std::string draw_in_place(const std::vector<std::string>& lines, bool last) {
  // Erase what is below, and let long lines be cut: if they wrapped, they could not be counted.
  std::string out = "\r\x1b[J\x1b[?7l";
  for (const std::string& line : lines) out += "\n" + line;
  out += "\x1b[?7h";
  return out + (last ? "\n" : "\r\x1b[" + std::to_string(lines.size()) + "A");
}

}  // namespace ldv::format
