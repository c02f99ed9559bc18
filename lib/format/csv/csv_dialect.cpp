#include "format/csv/csv_dialect.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "format/csv/csv_row.h"

namespace ldv::format {
namespace {

constexpr std::size_t kMaxRows = 200;

struct RowOutline {
  std::size_t offset;
  std::size_t cells;
  std::size_t width;
  std::size_t filled;
  bool known;
};

struct Guess {
  CsvDialect dialect;
  bool splits = false;
  bool known = false;
  std::size_t agreeing = 0;  // Rows with as many cells as the header.

  auto merit() const { return std::tuple(splits && known, known, splits, agreeing); }
};

std::vector<RowOutline> outline(std::string_view sample, std::size_t at, char delimiter,
                                const IsHeader& is_header) {
  std::vector<RowOutline> rows;
  for (CsvRow row; at < sample.size() && rows.size() < kMaxRows; at += row.length()) {
    if (row.split(sample.substr(at), delimiter, true) != CsvRow::Outcome::kRow) continue;
    const std::size_t width = row.width();
    if (width == 0) continue;
    const auto filled = static_cast<std::size_t>(std::ranges::count_if(
        row.cells(), [](const Field& cell) { return cell.kind != Field::Kind::kNull; }));
    rows.push_back({at, row.cells().size(), width, filled, is_header && is_header(row.cells())});
  }
  return rows;
}

// Of equally usual widths the greatest, since titles are narrow.
std::size_t usual_width(const std::vector<RowOutline>& rows) {
  std::map<std::size_t, std::size_t, std::greater<>> counts;
  for (const RowOutline& row : rows) ++counts[row.width];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

Guess guess(const std::vector<RowOutline>& rows, char delimiter) {
  const std::size_t usual = usual_width(rows);
  const auto header = std::ranges::max_element(rows, {}, [&](const RowOutline& row) {
    return std::pair(row.known, row.width >= usual && row.filled * 2 > usual);
  });
  const auto agreeing = static_cast<std::size_t>(
      std::ranges::count(header, rows.end(), header->cells, &RowOutline::cells));
  const bool splits = header->width > 1;
  return {{delimiter, header->offset, splits && (header->known || agreeing > 2)},
          splits,
          header->known,
          agreeing};
}

}  // namespace

std::optional<CsvDialect> find_dialect(std::string_view sample, const IsHeader& is_header) {
  std::string_view delimiters = "\t;|,";  // Commas last: in a tie, they are decimal ones.
  std::size_t start = 0;
  const std::size_t quote = sample.starts_with('"') ? 1 : 0;
  if (sample.size() > quote + 4 && fold_name(sample.substr(quote, 4)) == "sep=" &&
      std::string_view("\r\n\" ").find(sample[quote + 4]) == std::string_view::npos) {
    delimiters = sample.substr(quote + 4, 1);
    start = std::min(line_length(sample), sample.size());
  }

  std::optional<Guess> best;
  for (const char delimiter : delimiters) {
    const auto rows = outline(sample, start, delimiter, is_header);
    if (rows.empty()) return std::nullopt;
    const Guess next = guess(rows, delimiter);
    // A table of one column is taken to have commas.
    if (!best || next.merit() > best->merit() || (!best->splits && next.merit() == best->merit())) {
      best = next;
    }
  }
  return best ? std::optional(best->dialect) : std::nullopt;
}

}  // namespace ldv::format
