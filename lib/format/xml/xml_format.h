// XML documents, RSS and Atom.
#pragma once

#include "format/formats.h"

namespace ldv::format {

Likeness recognise_xml(std::string_view head);
std::unique_ptr<Decoder> make_xml_decoder(DecoderContext& context);

}  // namespace ldv::format
