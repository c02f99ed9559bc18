#include "format/gzip.h"

#include <zlib.h>

#include <array>
#include <new>

#include "core/handle.h"
#include "format/limits.h"

namespace ldv::format {

std::string gunzip(std::string_view bytes) {
  constexpr int kGzipOnly = 16;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data())),
                  .avail_in = static_cast<uInt>(bytes.size())};
  if (inflateInit2(&stream, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  const Handle<z_stream, inflateEnd> opened(&stream);
  std::string text;
  std::array<char, 16 << 10> piece{};
  for (int result = Z_OK; result != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) {
      throw DocumentError(Error::Kind::kInput, "is packed with gzip, but is damaged or cut short");
    }
    text.append(piece.data(), piece.size() - stream.avail_out);
    if (text.size() > kMaxDocumentBytes) throw document_too_large();
    // Files that were joined unpack as one.
    if (result == Z_STREAM_END && is_gzip(bytes.substr(bytes.size() - stream.avail_in))) {
      result = inflateReset(&stream);
    }
  }
  return text;
}

}  // namespace ldv::format
