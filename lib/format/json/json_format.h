// JSON Lines and JSON documents.
#pragma once

#include "format/formats.h"
#include "view/readings.h"

namespace ldv::format {

Likeness recognise_json(std::string_view head);
std::unique_ptr<Decoder> make_json_decoder(DecoderContext& context);
std::unique_ptr<Encoder> make_json_encoder();

// One object, with no line end.
void append_json_reading(std::string& out, const Reading& reading);

}  // namespace ldv::format
