// Our binary format. binary_frame.h has the frames, and docs/formats.md the layout.
#pragma once

#include "format/formats.h"

namespace ldv::format {

Likeness recognise_binary(std::string_view head);
std::unique_ptr<Decoder> make_binary_decoder(DecoderContext& context);
std::unique_ptr<Encoder> make_binary_encoder();

}  // namespace ldv::format
