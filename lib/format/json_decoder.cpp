// Reads a stream of JSON values, each a reading, an instant of a view, or a document of readings.
#include <algorithm>
#include <list>
#include <utility>

#include "format/csv_row.h"
#include "format/decoder.h"
#include "format/json_document.h"
#include "format/json_extent.h"
#include "format/json_format.h"
#include "format/json_shape.h"
#include "format/limits.h"
#include "format/text_decoder.h"
#include "format/view_records.h"
#include "view/error.h"

namespace ldv::format {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kKeptShapes = 8;

bool opens_value(char c) { return c == '{' || c == '['; }

class JsonDecoder : public Decoder {
 public:
  explicit JsonDecoder(DecoderContext& context)
      : output_(context.output), mapper_(context.mapper) {}

  void read(std::string_view input, bool last) override {
    rest_ = buffer_.empty() ? input : buffer_.append(input);
    while (!rest_.empty() && step(last)) {
    }
    if (buffer_.empty()) {
      buffer_ = rest_;
    } else {
      buffer_.erase(0, buffer_.size() - rest_.size());
    }
  }

 private:
  enum class Skip { kNothing, kLine, kDocument };

  // False when more input is needed.
  bool step(bool last) {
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

  void consume(std::size_t length) {
    last_ = rest_[length - 1];
    rest_.remove_prefix(length);
  }

  // A broken document is skipped up to the next bracket that starts a line.
  void skip() {
    if (skip_ == Skip::kDocument && opens_value(rest_[0]) && (last_ == '\n' || last_ == '\r')) {
      skip_ = Skip::kNothing;
      return;
    }
    const std::size_t length = std::min(line_length(rest_) - 1, rest_.size());
    consume(length);
    skipped_ += length;
    if (skipped_ > kMaxDocumentBytes) throw over_limit();
  }

  Error over_limit() const {
    return {Error::Kind::kLimit, at_line(line_) + " " + document_too_large().what() +
                                     ". Write the readings as JSON Lines, one on each line."};
  }

  bool read_known_shape(std::string_view text) {
    for (auto shape = shapes_.begin(); shape != shapes_.end(); ++shape) {
      const std::size_t length = shape->match(text);
      if (length == 0) continue;
      mapper_.add(shape->record(line_));
      shapes_.splice(shapes_.begin(), shapes_, shape);
      consume(length);
      return true;
    }
    return false;
  }

  bool read_value(bool last) {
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
      reject("over-limit", "is longer than the limit of " + in_mebibytes(limit));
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

  void read_complete(std::string_view text, std::size_t lines) {
    if (lines == 0 && text.size() <= kMaxLineBytes && read_known_shape(text)) return;
    std::optional<ViewStep> step;
    try {
      const Node root = read_json(text);
      step = read_view_step(root);
      if (!step && mapper_.add_document(root, line_) && lines == 0) learn_shape(text, root);
    } catch (const DocumentError& error) {
      reject(error.kind() == Error::Kind::kLimit ? "over-limit" : "bad-line", error.what());
    }
    if (step) output_.add(*step);
    line_ += lines;
    consume(text.size());
  }

  void learn_shape(std::string_view text, const Node& root) {
    by_lines_ = true;
    // Such a line would not match its own shape.
    if (text.find('\\') != kNowhere || text.size() > kMaxLineBytes) return;
    FlatFields flat;
    flat.add(root);
    if (shapes_.size() == kKeptShapes) shapes_.pop_back();
    shapes_.emplace_front(text, flat.fields());
  }

  void reject(std::string_view cause, const std::string& reason) {
    output_.reject(cause, at_line(line_) + " " + reason + ".");
  }

  static constexpr char kRecordSeparator = 0x1E;  // Of RFC 7464.

  Output& output_;
  ReadingMapper& mapper_;
  std::string buffer_;
  std::string_view rest_;
  char last_ = 0;
  std::uint64_t line_ = 1;
  Skip skip_ = Skip::kNothing;
  std::size_t skipped_ = 0;
  std::optional<JsonExtent> extent_;  // Of the value that `rest_` starts with.
  bool by_lines_ = false;             // A line has been one reading.
  std::list<JsonShape> shapes_;       // The last used is first.
};

}  // namespace

// A receiver that joins late starts within a line, so the second and third count too.
Likeness recognise_json(std::string_view head) {
  constexpr std::string_view kSpace = " \t\r\n\x1E";
  constexpr int kLines = 3;
  for (int line = 0; line < kLines; ++line) {
    const std::size_t first = head.find_first_not_of(kSpace);
    const std::size_t second = head.find_first_not_of(kSpace, std::min(first, head.size()) + 1);
    if (second == kNowhere) return Likeness::kTooEarly;
    if (head[first] == '{' && (line == 0 || head[second] == '"')) return Likeness::kYes;
    if (line == 0 && head[first] == '[' &&
        !std::isalpha(static_cast<unsigned char>(head[second]))) {
      return Likeness::kYes;
    }
    const std::size_t length = line_length(head.substr(first));
    if (line == 0 && (head[first] == '<' || has_control_character(head.substr(first, length))))
      break;
    if (length == kNowhere) return line + 1 < kLines ? Likeness::kTooEarly : Likeness::kNo;
    // A table need not wait for its third line.
    if (line == 1 && head.substr(first, length).find_first_of(",;\t|") != kNowhere) break;
    head.remove_prefix(first + length);
  }
  return Likeness::kNo;
}

std::unique_ptr<Decoder> make_json_decoder(DecoderContext& context) {
  return std::make_unique<JsonDecoder>(context);
}

}  // namespace ldv::format
