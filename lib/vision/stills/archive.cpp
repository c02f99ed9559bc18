#include "vision/stills/archive.h"

#include <zlib.h>

#include <array>
#include <string>

#include "core/error.h"

namespace ldv::vision {
namespace {

using Magic = std::array<char, 8>;
constexpr Magic kMagic = {'L', 'D', 'V', 'S', 'C', 'E', 'N', 'E'};

std::uint32_t checksum(std::span<const std::uint8_t> bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, bytes.data(), bytes.size()));
}

[[noreturn]] void refuse(const std::string& cause) { throw Error(Error::Kind::kInput, cause); }

}  // namespace

ArchiveWriter::ArchiveWriter(std::uint32_t version) {
  put(kMagic);
  put(version);
}

void ArchiveWriter::put_bytes(std::span<const std::uint8_t> bytes) {
  put(static_cast<std::uint32_t>(bytes.size()));
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

std::vector<std::uint8_t> ArchiveWriter::finish() && {
  put(checksum(bytes_));
  return std::move(bytes_);
}

ArchiveReader::ArchiveReader(std::span<const std::uint8_t> bytes, std::uint32_t version)
    : rest_(bytes) {
  if (get<Magic>() != kMagic) refuse("it is not a camera's saved state");
  if (const auto found = get<std::uint32_t>(); found != version) {
    refuse("it is of version " + std::to_string(found) + ", and this release reads version " +
           std::to_string(version));
  }
  std::uint32_t stored = 0;
  require(rest_.size() >= sizeof stored);
  std::memcpy(&stored, rest_.last(sizeof stored).data(), sizeof stored);
  require(stored == checksum(bytes.first(bytes.size() - sizeof stored)));
  rest_ = rest_.first(rest_.size() - sizeof stored);
}

std::span<const std::uint8_t> ArchiveReader::get_bytes() {
  const std::size_t size = get<std::uint32_t>();
  return {take(size), size};
}

void ArchiveReader::require(bool sound) {
  if (!sound) refuse("it is damaged or cut short");
}

const std::uint8_t* ArchiveReader::take(std::size_t size) {
  require(rest_.size() >= size);
  const std::uint8_t* first = rest_.data();
  rest_ = rest_.subspan(size);
  return first;
}

}  // namespace ldv::vision
