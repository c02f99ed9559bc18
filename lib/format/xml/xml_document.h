// Reads XML into a tree, and checks it against a schema.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "format/document.h"

namespace ldv::format {

// Such as xsi:type, which say nothing about a reading.
enum class XsiAttributes { kDrop, kKeep };

// An XSD file. Any number of threads may use one.
class XmlSchema {
 public:
  // Throws if the file is missing or no schema.
  explicit XmlSchema(const std::string& location);

 private:
  friend Node read_xml(std::string_view text, const XmlSchema* schema, XsiAttributes xsi);

  struct State;
  std::shared_ptr<const State> state_;
};

// A document as UTF-8, from the encoding that it declares; any other file as by decode_text().
// Bytes that are valid UTF-8 stay as they are, since editors change the encoding and leave the
// declaration. Throws, with a message that continues "the document".
std::string decode_document(std::string_view bytes);

// `text` is UTF-8, whatever it declares. Names lose their namespace, and KML's `Data` and
// `SimpleData` are named by their attribute `name`. Nothing outside the text is ever loaded, and
// a document that declares entities is refused.
// Throws if it is not valid or passes a limit, with a message that continues "the document".
Node read_xml(std::string_view text, const XmlSchema* schema = nullptr,
              XsiAttributes xsi = XsiAttributes::kDrop);

}  // namespace ldv::format
