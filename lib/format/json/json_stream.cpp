#include "format/json/json_stream.h"

#include <algorithm>

#include "core/value.h"
#include "format/csv/csv_row.h"
#include "format/json/json_document.h"
#include "format/limits.h"
#include "format/output.h"

namespace ldv::format {
namespace {

constexpr std::size_t kKeptShapes = 8;
constexpr char kRecordSeparator = 0x1E;  // Of RFC 7464.

bool opens_value(char c) { return c == '{' || c == '['; }

}  // namespace

void JsonStream::read(std::string_view input, bool last) {
  rest_ = buffer_.empty() ? input : buffer_.append(input);
  while (!rest_.empty() && step(last)) {
  }
  if (buffer_.empty()) {
    buffer_ = rest_;
  } else {
    buffer_.erase(0, buffer_.size() - rest_.size());
  }
}

// False when more input is needed.
bool JsonStream::step(bool last) {
  const char c = rest_[0];
  if (c == '\n' || c == '\r') {
    if (c == '\r' || last_ != '\r') ++line_;
    if (skip_ == Skip::kLine) skip_ = Skip::kNothing;
    skipped_ = 0;
    consume(1);
  } else if (skip_ != Skip::kNothing) {
    skip();
  } else if (opens_value(c)) {
    return (!extent_ && read_known_shape(rest_.substr(0, kMaxLineBytes))) || read_value(last);
  } else if (c == ' ' || c == '\t' || c == kRecordSeparator || (c == ',' && last_ == '}')) {
    consume(1);
  } else {
    reject("bad-line", "is not a JSON object");
    skip_ = Skip::kLine;
  }
  return true;
}

void JsonStream::consume(std::size_t length) {
  last_ = rest_[length - 1];
  rest_.remove_prefix(length);
}

// A broken document is skipped up to the next bracket that starts a line.
void JsonStream::skip() {
  if (skip_ == Skip::kDocument && opens_value(rest_[0]) && (last_ == '\n' || last_ == '\r')) {
    skip_ = Skip::kNothing;
    return;
  }
  const std::size_t length = std::min(line_length(rest_) - 1, rest_.size());
  consume(length);
  skipped_ += length;
  if (skipped_ > kMaxDocumentBytes) throw over_limit();
}

Error JsonStream::over_limit() const {
  return {Error::Kind::kLimit, at_line(line_) + " " + document_too_large().what() +
                                   ". Write the readings as JSON Lines, one on each line."};
}

bool JsonStream::read_known_shape(std::string_view text) {
  for (auto shape = shapes_.begin(); shape != shapes_.end(); ++shape) {
    const std::size_t length = shape->match(text);
    if (length == 0) continue;
    reader_.on_record(shape->record(line_));
    shapes_.splice(shapes_.begin(), shapes_, shape);
    consume(length);
    return true;
  }
  return false;
}

bool JsonStream::read_value(bool last) {
  if (!extent_) extent_.emplace(by_lines_);
  const std::size_t limit = by_lines_ ? kMaxLineBytes : kMaxDocumentBytes;
  const auto outcome = extent_->scan(rest_.substr(0, limit));
  const bool too_long = outcome == JsonExtent::Outcome::kUnfinished && rest_.size() > limit;
  if (outcome == JsonExtent::Outcome::kUnfinished && !too_long && !last) return false;
  const JsonExtent extent = *extent_;
  extent_.reset();

  if (outcome == JsonExtent::Outcome::kComplete) {
    read_complete(rest_.substr(0, extent.length()), extent.lines());
    return true;
  }
  if (too_long && !by_lines_) throw over_limit();
  if (too_long) {
    reject("over-limit", reading_too_long().what());
  } else if (outcome == JsonExtent::Outcome::kTooDeep) {
    reject("over-limit", nested_too_deeply().what());
  } else {
    const std::string place = extent.lines() > 2 ? " at " + at_line(line_ + extent.lines()) : "";
    reject("bad-line", "starts JSON that breaks off" + place + " before its brackets are closed");
  }
  // A line that was cut short takes up to two good ones with it before that shows.
  skip_ = extent.lines() <= 2 && rest_[0] == '{' ? Skip::kLine : Skip::kDocument;
  consume(1);
  return true;
}

void JsonStream::read_complete(std::string_view text, std::size_t lines) {
  if (lines == 0 && text.size() <= kMaxLineBytes && read_known_shape(text)) return;
  try {
    const Node root = read_json(text);
    if (reader_.on_value(root, line_) && lines == 0) learn_shape(text, root);
  } catch (const DocumentError& error) {
    reject(error.kind() == Error::Kind::kLimit ? Counter("over-limit") : Counter("bad-line"),
           error.what());
  }
  line_ += lines;
  consume(text.size());
}

void JsonStream::learn_shape(std::string_view text, const Node& root) {
  by_lines_ = true;
  // Such a line would not match its own shape.
  if (text.find('\\') != kNowhere || text.size() > kMaxLineBytes) return;
  FlatFields flat;
  flat.add(root);
  if (shapes_.size() == kKeptShapes) shapes_.pop_back();
  shapes_.emplace_front(text, flat.fields());
}

void JsonStream::reject(Counter cause, const std::string& reason) {
  reader_.on_reject(cause, at_line(line_) + " " + reason + ".");
}

}  // namespace ldv::format
