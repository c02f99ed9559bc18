#include "format/csv/csv_row.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/text.h"
#include "core/value.h"

namespace ldv::format {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }

// Moves on by eight bytes at a time, up to a delimiter or a control character as low as a line's
// end.
[[gnu::always_inline]] inline std::size_t skip_ordinary(std::string_view text, std::size_t at,
                                                        char delimiter) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    const std::uint64_t others = word ^ (kEachByte * static_cast<unsigned char>(delimiter));
    // The first byte that is less than what is taken from it gains a high bit that it did not have.
    const std::uint64_t gained =
        ((others - kEachByte) & ~others) | ((word - kEachByte * ('\r' + 1)) & ~word);
    if (const std::uint64_t found = gained & (kEachByte << 7U); found != 0) {
      return at + std::countr_zero(found) / 8;
    }
  }
  return at;
}

[[gnu::always_inline]] inline std::size_t cell_end(std::string_view text, std::size_t at,
                                                   char delimiter) {
  at = skip_ordinary(text, at, delimiter);
  while (at < text.size() && text[at] != delimiter && !ends_line(text[at])) ++at;
  return at;
}

// ASCII that is no space, quote, apostrophe or equals sign.
bool is_plain_edge(unsigned char c) { return c > '\'' && c < 0x80 && c != '='; }

std::size_t closing_quote(std::string_view text, std::size_t at) {
  for (at = text.find('"', at); at != kNowhere && text.substr(at + 1).starts_with('"');) {
    at = text.find('"', at + 2);
  }
  return at;
}

std::size_t count_lines(std::string_view text) {
  const auto feeds = std::ranges::count(text, '\n');
  return feeds > 0 ? feeds : std::ranges::count(text, '\r');
}

// Both of these look past apostrophes, so that text which starts with one can be told from text
// that was given one.
std::string_view after_apostrophes(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of('\''), text.size()));
}

bool is_formula(std::string_view text) {
  text = after_apostrophes(text);
  const std::string_view start = trim(text);
  return text.starts_with('\t') || text.starts_with('\r') ||
         (!start.empty() && std::string_view("=+-@").find(start[0]) != kNowhere);
}

bool is_other_type(std::string_view text) {
  text = after_apostrophes(text);
  const Field cell{.text = text, .kind = Field::Kind::kCell};
  return text.empty() || means_no_value(text) || Record().number(cell) ||
         !std::holds_alternative<std::string_view>(Record().value(cell));
}

}  // namespace

CsvRow::Outcome CsvRow::split(std::string_view text, char delimiter, bool last) {
  cell_start_ = searched_ = 0;
  return split_plain(text, delimiter) ? Outcome::kRow : split_rest(text, delimiter, last);
}

// The quick way, for a whole row in which no cell has quotes, padding or a guard. Programs write
// nearly all rows so.
bool CsvRow::split_plain(std::string_view text, char delimiter) {
  cells_.clear();
  for (std::size_t start = 0;;) {
    const std::size_t end = cell_end(text, start, delimiter);
    if (end == text.size()) return false;
    if (end > start && !(is_plain_edge(text[start]) && is_plain_edge(text[end - 1]))) return false;
    Field& cell = cells_.emplace_back();
    cell.text = {text.data() + start, end - start};
    cell.kind = end > start ? Field::Kind::kCell : Field::Kind::kNull;
    start = end + 1;
    if (text[end] != delimiter) {
      length_ = start;
      inner_lines_ = 0;
      return true;
    }
  }
}

bool CsvRow::stays_unfinished(std::string_view text, char delimiter) {
  return split_rest(text, delimiter, false) == Outcome::kUnfinished;
}

CsvRow::Outcome CsvRow::split_rest(std::string_view text, char delimiter, bool last) {
  cells_.clear();
  unquoted_.clear();
  inner_lines_ = 0;
  for (std::size_t at = cell_start_;; ++at) {
    cell_start_ = at;
    while (at < text.size() && text[at] == ' ') ++at;
    if (at < text.size() && text[at] == '"') {
      const Outcome outcome = add_quoted(text, at, delimiter, last);
      if (outcome == Outcome::kOpenQuote) length_ = std::min(line_length(text), text.size());
      if (outcome != Outcome::kRow) return outcome;
    } else {
      const std::size_t start = std::exchange(at, cell_end(text, at, delimiter));
      add(trim(text.substr(start, at - start)));
    }
    if (at == text.size() && !last) return Outcome::kUnfinished;
    if (at == text.size() || text[at] != delimiter) {
      length_ = std::min(at + 1, text.size());
      return Outcome::kRow;
    }
  }
}

CsvRow::Outcome CsvRow::add_quoted(std::string_view text, std::size_t& at, char delimiter,
                                   bool last) {
  const std::size_t close = closing_quote(text, std::max(at + 1, searched_));
  searched_ = std::min(close, text.size());
  if (close == kNowhere) return last ? Outcome::kOpenQuote : Outcome::kUnfinished;
  const std::size_t open = std::exchange(at, cell_end(text, close + 1, delimiter));
  if (at == text.size() && !last) return Outcome::kUnfinished;

  std::string_view inner = text.substr(open + 1, close - open - 1);
  const std::size_t lines = count_lines(inner);
  if (!trim(text.substr(close + 1, at - close - 1)).empty()) {
    // Either the quotes are part of the text, or the second one belongs to another row.
    if (lines > 0) return Outcome::kOpenQuote;
    add(trim(text.substr(open, at - open)));
    return Outcome::kRow;
  }
  if (inner.find('"') != kNowhere) {
    std::string& plain = unquoted_.emplace_back();
    for (std::size_t i = 0; i < inner.size(); i += inner[i] == '"' ? 2 : 1) plain += inner[i];
    inner = plain;
  }
  inner_lines_ += lines;
  add(inner);
  return Outcome::kRow;
}

void CsvRow::add(std::string_view cell) {
  Field::Kind kind = Field::Kind::kCell;
  if (cell.empty()) {
    kind = Field::Kind::kNull;
  } else if (cell[0] == '\'' && (is_formula(cell) || is_other_type(cell))) {
    cell.remove_prefix(1);
    kind = Field::Kind::kText;
  } else if (cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1) {
    cell = cell.substr(2, cell.size() - 3);  // How exporters keep the zeros of ="007".
    kind = Field::Kind::kText;
  }
  cells_.push_back({{}, cell, kind});
}

std::size_t CsvRow::width() const {
  std::size_t width = cells_.size();
  while (width > 0 && cells_[width - 1].kind == Field::Kind::kNull) --width;
  return width;
}

std::size_t line_length(std::string_view text) {
  const auto* end = std::ranges::find_if(text, ends_line);
  return end == text.end() ? kNowhere : end - text.begin() + 1;
}

void append_csv_text(std::string& out, std::string_view text, bool typed) {
  const bool guarded =
      is_formula(text) || ((typed || text.empty() || text[0] == '\'') && is_other_type(text));
  // Semicolons and tabs too, since a spreadsheet may be set to split at them.
  const bool quoted = text.find_first_of(",;\t\"\r\n") != kNowhere || trim(text) != text;
  if (quoted) out += '"';
  if (guarded) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
}

bool means_no_value(std::string_view text) {
  constexpr std::array<std::string_view, 14> kWords = {
      "",      "na",    "n/a", "#n/a",     "nan",     "null",    "none",
      "#num!", "#ref!", "inf", "infinity", "#div/0!", "#value!", "\u2014"};
  constexpr std::size_t kLongest = 9;
  return text.size() <= kLongest && std::ranges::find(kWords, fold_name(text)) != kWords.end();
}

}  // namespace ldv::format
