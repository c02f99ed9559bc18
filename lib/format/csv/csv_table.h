// A table with fixed columns as CSV, for a spreadsheet.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "format/csv/csv_row.h"
#include "format/time/local_time.h"

namespace ldv::format {

// Empty text, kNoTime and a number that is not finite each give an empty cell.
class CsvTable {
 public:
  CsvTable(const std::string& header, TimeReader zone)
      : out_(header + '\n'), zone_(std::move(zone)) {}

  CsvTable& text(std::string_view cell) {
    if (!cell.empty()) append_csv_text(out_, cell, false);
    return end_cell();
  }
  CsvTable& time(Time cell) {
    if (cell != kNoTime) append_iso_time(out_, cell, zone_);
    return end_cell();
  }
  CsvTable& number(double cell) {
    if (std::isfinite(cell)) append_number(out_, cell);
    return end_cell();
  }
  CsvTable& count(std::int64_t cell) {
    out_ += std::to_string(cell);
    return end_cell();
  }
  void end_row() { out_.back() = '\n'; }

  // Without a byte order mark, Excel takes UTF-8 for the local code page.
  std::string finish() && {
    const bool is_ascii = std::ranges::all_of(out_, [](unsigned char c) { return c < 0x80; });
    return is_ascii ? std::move(out_) : "\uFEFF" + out_;
  }

 private:
  CsvTable& end_cell() {
    out_ += ',';
    return *this;
  }

  std::string out_;
  TimeReader zone_;
};

}  // namespace ldv::format
