// Reads CSV and TSV as spreadsheets save them, a piece at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/csv/csv_dialect.h"
#include "format/csv/csv_row.h"
#include "format/record.h"

namespace ldv::format {

// Finds the delimiter (or obeys `sep=`), the header and the decimal mark. Skips title rows, blank
// rows and repeats of the header. A record has a field for each column, named as in the header;
// a second column `a` is `a.1`.
class CsvReader {
 public:
  struct Options {
    IsHeader is_header;  // Optional. It helps to tell the header from a title.
    // Optional. True for a row that shows the table to have no header. The names are then
    // `column1` and so on.
    IsHeader is_data;
    // Optional. The fields have names and no text.
    OnRecord on_header;
    OnRecord on_record;
    // `reason` continues a sentence that starts "line 7".
    std::function<void(std::uint64_t line, const std::string& reason)> on_bad_row;
    // Take the first likely header, rather than wait for a good sample of the table.
    bool live = false;
  };

  explicit CsvReader(Options options) : options_(std::move(options)) {}

  // `text` is UTF-8, cut anywhere. With `last`, it ends the table.
  void read(std::string_view text, bool last);

 private:
  enum class Sample { kNone, kGrown, kCannotGrow };

  bool find_header(bool last);
  Sample next_sample(bool last);
  std::size_t first_row_offset(std::string_view sample, std::size_t header_offset);
  void skip_title(std::size_t length);
  void advance(std::size_t length);
  bool skip_line();
  bool read_row(bool last);
  void take_header();
  void take_row();
  void learn_decimal_mark(std::string_view sample);
  void learn_decimal_mark(const std::vector<Field>& cells);

  Options options_;
  std::string buffer_;
  std::size_t at_ = 0;
  std::size_t sample_size_ = 0;
  std::uint64_t line_ = 1;
  bool after_return_ = false;
  bool within_row_ = false;
  std::optional<std::size_t> skipped_;  // Of a line that is too long.

  std::optional<char> delimiter_;
  std::vector<std::string> names_;
  std::uint64_t shape_ = new_shape();
  bool is_headless_ = false;
  bool saw_point_ = false;
  bool saw_comma_ = false;
  CsvRow row_;
};

}  // namespace ldv::format
