#include "format/parser.h"

#include <utility>

#include "core/error.h"
#include "format/decoder.h"
#include "format/formats.h"
#include "format/text_decoder.h"

namespace ldv::format {

struct Parser::State {
  State(const ParseOptions& options, bool live, Tally& tally, Receiver receiver)
      : format(options.format),
        encoding(options.encoding),
        context(options, live, tally, std::move(receiver)) {
    check_encoding(encoding);
    if (!context.schema) return;
    if (format != Format::kAuto && format != format_named("xml")) {
      throw Error(Error::Kind::kSetting, "a schema is for XML. Unset it, or set format=xml.");
    }
    format = format_named("xml");
  }

  void read(std::string_view bytes, bool last) {
    if (decoder) return decode(bytes, last);
    if (!head.empty()) bytes = head.append(bytes);
    const auto found = format == Format::kAuto ? detect_format(bytes, last) : format;
    if (!found) {
      if (head.empty()) head = bytes;
      return;
    }
    decoder = entry_of(*found).make_decoder(context);
    if (entry_of(*found).is_text) {
      text.emplace(
          TextOptions{.encoding = encoding, .keeps_stray_bytes = found == format_named("xml")});
    }
    decode(bytes, last);
    head = std::string();
  }

  void decode(std::string_view bytes, bool last) {
    try {
      decoder->read(text ? text->decode(bytes, last) : bytes, last);
    } catch (const Error&) {
      context.output.flush();  // What came before the fault is good.
      throw;
    }
    context.output.flush();
  }

  Format format;
  std::string encoding;
  DecoderContext context;
  std::string head;  // Kept until the format is known.
  std::optional<TextDecoder> text;
  std::unique_ptr<Decoder> decoder;
};

Parser::Parser(const ParseOptions& options, bool live, Tally& tally, Receiver receiver)
    : state_(std::make_unique<State>(options, live, tally, std::move(receiver))) {}

Parser::~Parser() = default;

void Parser::read(std::string_view bytes) { state_->read(bytes, false); }

void Parser::finish() {
  state_->read({}, true);
  state_->context.output.finish();
  state_->context.mapper.finish();
}

void Parser::read_document(std::string_view bytes) {
  state_->decoder.reset();
  state_->text.reset();
  state_->head.clear();
  state_->context.output.abandon();
  read(bytes);
  finish();
}

std::optional<ViewBatch> Parser::key() const { return state_->context.output.key(); }

void check_options(const ParseOptions& options) {
  Tally unused;
  const Parser parser(options, false, unused, {});
}

}  // namespace ldv::format
