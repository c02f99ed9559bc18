// The table of formats. A new one is a decoder, perhaps an encoder, and a row in formats.cpp.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "format/parse_options.h"

namespace ldv::format {

class Decoder;
class Encoder;
struct DecoderContext;

enum class Likeness { kNo, kYes, kTooEarly };

struct FormatEntry {
  const char* name;
  const char* description;
  const char* media_type;
  bool is_text;  // Its decoder is given UTF-8; that of XML also what a document declares.
  // Judges the start of the input, as text. More text may change no answer but kTooEarly.
  Likeness (*recognise)(std::string_view head);
  std::unique_ptr<Decoder> (*make_decoder)(DecoderContext& context);
  std::unique_ptr<Encoder> (*make_encoder)();  // Null if it is only read.
};

// A place in it is a value of the property `format`, so new rows go at the end.
std::span<const FormatEntry> formats();
const FormatEntry& entry_of(Format format);
// Throws if there is none.
Format format_named(std::string_view name);

// Nothing if it takes more of the input to tell. With `last`, no more follows.
std::optional<Format> detect_format(std::string_view bytes, bool last);

// The entries' functions, each in its format's folder.
Likeness recognise_binary(std::string_view head);
Likeness recognise_json(std::string_view head);
Likeness recognise_xml(std::string_view head);
std::unique_ptr<Decoder> make_binary_decoder(DecoderContext& context);
std::unique_ptr<Decoder> make_csv_decoder(DecoderContext& context);
std::unique_ptr<Decoder> make_json_decoder(DecoderContext& context);
std::unique_ptr<Decoder> make_linear_road_decoder(DecoderContext& context);
std::unique_ptr<Decoder> make_xml_decoder(DecoderContext& context);
std::unique_ptr<Encoder> make_binary_encoder();
std::unique_ptr<Encoder> make_csv_encoder();
std::unique_ptr<Encoder> make_json_encoder();

}  // namespace ldv::format
