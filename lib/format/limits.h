// What input may hold. Each is far above real use, and docs/formats.md states it.
#pragma once

#include <cstddef>
#include <string>

#include "core/error.h"
#include "core/value.h"

namespace ldv::format {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

// A row of CSV, or a JSON line in a stream of readings.
inline constexpr std::size_t kMaxLineBytes = 4 * kMebibyte;
// A JSON or XML document, a binary frame, or one instant of a view.
inline constexpr std::size_t kMaxDocumentBytes = 128 * kMebibyte;
// The values in a document. Each costs memory, however short it is.
inline constexpr std::size_t kMaxDocumentValues = 10'000'000;
// Readings that wait to be sorted.
inline constexpr std::size_t kMaxHeldBytes = 2048 * kMebibyte;
inline constexpr std::size_t kMaxNesting = 64;
inline constexpr std::size_t kMaxAttributes = 1024;
// Of one element, with those that are no attribute of a reading.
inline constexpr std::size_t kMaxXmlAttributes = 4096;
// A source, or the dotted name of a field.
inline constexpr std::size_t kMaxNameBytes = 1024;

// A fault in one line, document or frame, which need not end the stream. Its message continues a
// sentence that names the thing.
class DocumentError : public Error {
 public:
  using Error::Error;
};

inline DocumentError document_too_large() {
  return {Error::Kind::kLimit, "is larger than the limit of " + in_mebibytes(kMaxDocumentBytes)};
}
inline DocumentError more_than(std::size_t limit, const std::string& things) {
  return {Error::Kind::kLimit,
          "has more than the limit of " + std::to_string(limit) + " " + things};
}
inline DocumentError too_many_values() { return more_than(kMaxDocumentValues, "values"); }
inline DocumentError too_many_attributes() { return more_than(kMaxAttributes, "attributes"); }
inline DocumentError reading_too_long() {
  return {Error::Kind::kLimit, "is longer than the limit of " + in_mebibytes(kMaxLineBytes)};
}
inline DocumentError source_too_long() {
  return {Error::Kind::kLimit,
          "has a source longer than the limit of " + std::to_string(kMaxNameBytes) + " bytes"};
}
inline DocumentError nested_too_deeply() {
  return {Error::Kind::kLimit,
          "is nested deeper than the limit of " + std::to_string(kMaxNesting) + " levels"};
}

}  // namespace ldv::format
