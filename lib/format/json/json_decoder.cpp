// Reads a stream of JSON values, each a reading, an instant of a view, or a document of readings.
#include <algorithm>

#include "core/value.h"
#include "format/csv/csv_row.h"
#include "format/decoder.h"
#include "format/formats.h"
#include "format/json/json_stream.h"
#include "format/text_decoder.h"
#include "format/view_records.h"

namespace ldv::format {
namespace {

class JsonDecoder : public Decoder, JsonStream::Reader {
 public:
  explicit JsonDecoder(DecoderContext& context)
      : output_(context.output), mapper_(context.mapper) {}

  void read(std::string_view input, bool last) override { stream_.read(input, last); }

 private:
  bool on_value(const Node& root, std::uint64_t line) override {
    const std::optional<ViewStep> step = read_view_step(root);
    if (!step) return mapper_.add_document(root, line);
    output_.add(*step);
    return false;
  }

  void on_record(const Record& record) override { mapper_.add(record); }

  void on_reject(Counter cause, const std::string& message) override {
    output_.reject(cause, message);
  }

  Output& output_;
  ReadingMapper& mapper_;
  JsonStream stream_{*this};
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
