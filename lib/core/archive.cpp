#include "core/archive.h"

#include <zlib.h>

#include <utility>

#include "core/error.h"

namespace ldv {

ArchiveWriter::ArchiveWriter(const ArchiveFormat& format)
    : bytes_(format.magic), has_checksum_(format.has_checksum) {
  put(format.version);
}

void ArchiveWriter::put_bytes(std::string_view bytes) {
  put(static_cast<std::uint32_t>(bytes.size()));
  bytes_ += bytes;
}

std::string ArchiveWriter::finish() && {
  if (has_checksum_) put(crc32_of(bytes_));
  return std::move(bytes_);
}

ArchiveReader::ArchiveReader(std::string_view bytes, const ArchiveFormat& format) : rest_(bytes) {
  if (take(format.magic.size()) != format.magic) {
    throw Error(Error::Kind::kInput, "it is not " + std::string(format.what));
  }
  if (const auto found = get<std::uint32_t>(); found != format.version) {
    throw Error(Error::Kind::kInput, "it is of version " + std::to_string(found) +
                                         ", and this release reads version " +
                                         std::to_string(format.version));
  }
  if (!format.has_checksum) return;
  std::uint32_t stored = 0;
  require(rest_.size() >= sizeof stored);
  rest_.remove_suffix(sizeof stored);
  bytes.remove_suffix(sizeof stored);
  std::memcpy(&stored, bytes.data() + bytes.size(), sizeof stored);
  require(stored == crc32_of(bytes));
}

void ArchiveReader::require(bool sound) {
  if (!sound) throw Error(Error::Kind::kInput, "it is damaged or cut short");
}

std::string_view ArchiveReader::take(std::size_t size) {
  require(rest_.size() >= size);
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

std::uint32_t crc32_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace ldv
