#include "format/csv/csv_reader.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "core/value.h"
#include "format/limits.h"

namespace ldv::format {
namespace {

constexpr std::size_t kSampleBytes = 64 << 10;
constexpr std::size_t kLiveSampleBytes = 4 << 10;

}  // namespace

void CsvReader::read(std::string_view text, bool last) {
  buffer_ += text;
  if (!last && !skipped_ && buffer_.size() <= kMaxLineBytes && line_length(text) == kNowhere) {
    return;
  }
  if (!delimiter_ && !find_header(last)) return;
  while (at_ < buffer_.size() && (skipped_ ? skip_line() : read_row(last))) {
  }
  buffer_.erase(0, std::exchange(at_, 0));
}

bool CsvReader::find_header(bool last) {
  for (Sample state = next_sample(last); state != Sample::kNone; state = next_sample(last)) {
    const std::string_view sample(buffer_.data(), sample_size_);
    const bool complete = state == Sample::kCannotGrow ||
                          sample_size_ >= (options_.live ? kLiveSampleBytes : kSampleBytes) ||
                          (last && sample_size_ == buffer_.size());
    const auto dialect = find_dialect(sample, options_.is_header);
    if (dialect && (dialect->sure || complete)) {
      delimiter_ = dialect->delimiter;
      const std::size_t start = first_row_offset(sample, dialect->header_offset);
      learn_decimal_mark(sample.substr(start));
      skip_title(start);
      return true;
    }
    if (!complete) continue;
    if (sample.empty()) break;
    skip_title(std::exchange(sample_size_, 0));
    buffer_.erase(0, std::exchange(at_, 0));
  }
  return false;
}

// In a table with no header, rows with empty cells may come before the one that looks like it.
std::size_t CsvReader::first_row_offset(std::string_view sample, std::size_t header_offset) {
  const auto is_data_at = [&](std::size_t offset) {
    row_.split(sample.substr(offset), delimiter_.value_or(','), true);
    return options_.is_data(row_.cells());
  };
  is_headless_ = options_.is_data && is_data_at(header_offset);
  if (!is_headless_) return header_offset;
  const std::size_t cells = row_.cells().size();
  std::size_t offset = 0;
  while (offset < header_offset && !(is_data_at(offset) && row_.cells().size() == cells)) {
    offset += row_.length();
  }
  return std::min(offset, header_offset);
}

// Samples end at places that depend on the text alone, not on how it was cut.
CsvReader::Sample CsvReader::next_sample(bool last) {
  const std::size_t from = std::min(options_.live ? sample_size_ : kSampleBytes, buffer_.size());
  const std::string_view rest = std::string_view(buffer_).substr(from);
  const std::size_t length = line_length(rest);
  if (std::min(length, rest.size()) > kMaxLineBytes) {
    sample_size_ = std::string_view(buffer_).substr(0, from).find_last_of("\r\n") + 1;
    if (sample_size_ > 0) return Sample::kCannotGrow;
    throw Error(Error::Kind::kLimit, "the table starts with a line longer than " +
                                         in_mebibytes(kMaxLineBytes) +
                                         ", which is the limit. Is it CSV?");
  }
  if (length == kNowhere && !last) return Sample::kNone;
  sample_size_ = from + std::min(length, rest.size());
  return Sample::kGrown;
}

void CsvReader::skip_title(std::size_t length) {
  while (at_ < length) advance(1);
}

// Moves past text in which only the last character can end a line.
void CsvReader::advance(std::size_t length) {
  at_ += length;
  const char end = buffer_[at_ - 1];
  if (end == '\r' || (end == '\n' && !(after_return_ && length == 1))) ++line_;
  after_return_ = end == '\r';
}

bool CsvReader::skip_line() {
  const std::string_view rest = std::string_view(buffer_).substr(at_);
  const std::size_t length = line_length(rest);
  advance(std::min(length, rest.size()));
  skipped_ = skipped_.value_or(0) + std::min(length, rest.size());
  if (*skipped_ > kMaxDocumentBytes) {
    throw Error(Error::Kind::kLimit,
                "a row has no end. The limit for one is " + in_mebibytes(kMaxLineBytes) + ".");
  }
  if (length != kNowhere) skipped_.reset();
  return true;
}

bool CsvReader::read_row(bool last) {
  // Files that were joined each bring their mark, before a repeat of the header.
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  const std::string_view rest = std::string_view(buffer_).substr(at_);
  if (rest[0] == kByteOrderMark[0] && rest.starts_with(kByteOrderMark)) {
    at_ += kByteOrderMark.size();
    return true;
  }
  const bool cut = rest.size() > kMaxLineBytes;
  const std::string_view text = rest.substr(0, kMaxLineBytes);
  const char delimiter = delimiter_.value_or(',');
  if (within_row_ && !last && !cut && row_.stays_unfinished(text, delimiter)) return false;
  const auto outcome = cut && line_length(text) == kNowhere
                           ? CsvRow::Outcome::kUnfinished
                           : row_.split(text, delimiter, last && !cut);
  within_row_ = outcome == CsvRow::Outcome::kUnfinished && !cut;
  if (within_row_) return false;
  if (outcome == CsvRow::Outcome::kUnfinished) {
    options_.on_bad_row(
        line_, "is longer than " + in_mebibytes(kMaxLineBytes) + ", or has an unclosed quote");
    skipped_ = 0;
    return true;
  }
  if (outcome == CsvRow::Outcome::kOpenQuote) {
    options_.on_bad_row(line_, "has an unclosed quote");
  } else {
    if (row_.width() > 0) names_.empty() ? take_header() : take_row();
    line_ += row_.inner_lines();
  }
  advance(row_.length());
  return true;
}

void CsvReader::take_header() {
  std::unordered_map<std::string_view, std::size_t> uses;
  for (const Field& cell : row_.cells()) {
    const std::string_view name = trim(cell.text);
    const std::size_t earlier = name.empty() ? 0 : uses[name]++;
    names_.push_back(is_headless_
                         ? "column" + std::to_string(names_.size() + 1)
                         : std::string(name) + (earlier > 0 ? "." + std::to_string(earlier) : ""));
  }
  std::vector<Field> header;
  header.reserve(names_.size());
  for (const std::string& name : names_) header.push_back({name});
  if (options_.on_header) options_.on_header({header, line_, shape_, DecimalMark::kPoint, true});
  if (is_headless_) take_row();
}

void CsvReader::take_row() {
  std::vector<Field>& cells = row_.cells();
  if (row_.width() > names_.size()) {
    options_.on_bad_row(line_, "has " + std::to_string(row_.width()) +
                                   " cells, but the header has " + std::to_string(names_.size()));
    return;
  }
  if (row_.width() == 1 && cells[0].text == "```") return;  // A pasted table's closing fence.
  if (cells.size() != names_.size()) cells.resize(names_.size(), {.kind = Field::Kind::kMissing});
  if (cells[0].text.size() == names_[0].size() &&
      std::ranges::equal(cells, names_, {}, &Field::text)) {
    return;
  }
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i].name = names_[i];

  if (!saw_point_ && !saw_comma_) learn_decimal_mark(cells);
  DecimalMark mark = DecimalMark::kEither;
  if (!saw_comma_ && (saw_point_ || delimiter_ == ',')) mark = DecimalMark::kPoint;
  if (saw_comma_ && !saw_point_ && delimiter_ != ',') mark = DecimalMark::kComma;
  options_.on_record({cells, line_, shape_, mark, true});
}

void CsvReader::learn_decimal_mark(std::string_view sample) {
  for (; !sample.empty(); sample.remove_prefix(row_.length())) {
    row_.split(sample, delimiter_.value_or(','), true);
    learn_decimal_mark(row_.cells());
  }
}

void CsvReader::learn_decimal_mark(const std::vector<Field>& cells) {
  for (const Field& cell : cells) {
    if (cell.kind != Field::Kind::kCell) continue;
    const auto mark = decimal_mark_of(cell.text);
    saw_point_ = saw_point_ || mark == DecimalMark::kPoint;
    saw_comma_ = saw_comma_ || mark == DecimalMark::kComma;
  }
}

}  // namespace ldv::format
