// One row of CSV: splitting it into cells, and writing cells that are safe in a spreadsheet.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "format/record.h"

namespace ldv::format {

// The cells borrow from the text that was split, and from the row itself.
class CsvRow {
 public:
  enum class Outcome {
    kRow,
    kUnfinished,  // More text is needed.
    kOpenQuote,   // A quote is not closed. Only the first line is taken.
  };

  // Splits the row that `text` starts with. With `last`, no more text follows.
  Outcome split(std::string_view text, char delimiter, bool last);

  // After kUnfinished, and with `text` grown since: whether `split` would say so again. It goes on
  // from where it stopped, so a long row that comes in small pieces is not read over and over.
  bool stays_unfinished(std::string_view text, char delimiter);

  // Their names are empty.
  std::vector<Field>& cells() { return cells_; }
  // The number of cells up to the last one that is not empty.
  std::size_t width() const;
  // The bytes taken, with the first character of the line's end.
  std::size_t length() const { return length_; }
  // The line ends inside quotes.
  std::size_t inner_lines() const { return inner_lines_; }

 private:
  bool split_plain(std::string_view text, char delimiter);
  Outcome split_rest(std::string_view text, char delimiter, bool last);
  Outcome add_quoted(std::string_view text, std::size_t& at, char delimiter, bool last);
  void add(std::string_view cell);

  std::vector<Field> cells_;
  std::deque<std::string> unquoted_;
  std::size_t cell_start_ = 0;  // Of the last cell that was begun.
  std::size_t searched_ = 0;    // No quote before this closes that cell.
  std::size_t length_ = 0;
  std::size_t inner_lines_ = 0;
};

// The length of the first line of `text` with the first character of its end, or npos.
std::size_t line_length(std::string_view text);

// Appends a cell that reads back as the text `text`. It gets an apostrophe in front if a
// spreadsheet would run it as a formula or, with `typed`, if it would read back as another type.
void append_csv_text(std::string& out, std::string_view text, bool typed);

// True for what people and programs put in a cell that has no value: N/A, NaN, null.
bool means_no_value(std::string_view text);

}  // namespace ldv::format
