// The reading half of a format.
#pragma once

#include <optional>
#include <string_view>

#include "format/output.h"
#include "format/reading_mapper.h"
#include "format/xml/feed.h"
#include "format/xml/xml_document.h"

namespace ldv::format {

// What outlasts the decoder of one input.
struct DecoderContext {
  DecoderContext(const ParseOptions& options, bool live, Tally& tally, Receiver receiver)
      : output(options, live, tally, std::move(receiver)), mapper(options, output) {
    if (!options.schema.empty()) schema.emplace(options.schema);
  }

  Output output;
  ReadingMapper mapper;
  std::optional<XmlSchema> schema;
  FeedReader feeds;
};

class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // What comes of the input may not depend on where it is cut. With `last`, it ends.
  virtual void read(std::string_view input, bool last) = 0;
};

}  // namespace ldv::format
