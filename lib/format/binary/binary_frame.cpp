#include "format/binary/binary_frame.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "format/limits.h"

namespace ldv::format {
namespace {

enum Tag : std::uint8_t { kNull, kFalse, kTrue, kNumber, kText };

constexpr unsigned kMore = 0x80;
constexpr std::size_t kCheckedHeaderBytes = 14;

std::uint16_t header_checksum(std::string_view header) {
  return static_cast<std::uint16_t>(frame_checksum(header.substr(0, kCheckedHeaderBytes)));
}

template <typename Offset>
void write_offsets(std::string& out, const std::vector<std::int64_t>& column, std::uint64_t base) {
  out.resize(out.size() + column.size() * sizeof(Offset));
  char* at = out.data() + out.size() - column.size() * sizeof(Offset);
  for (const std::int64_t entry : column) {
    const auto offset = static_cast<Offset>(static_cast<std::uint64_t>(entry) - base);
    std::memcpy(std::exchange(at, at + sizeof offset), &offset, sizeof offset);
  }
}

template <typename Offset, typename Integer>
void read_offsets(const char* bytes, std::uint64_t base, std::vector<Integer>& column) {
  for (Integer& entry : column) {
    Offset offset;
    std::memcpy(&offset, std::exchange(bytes, bytes + sizeof offset), sizeof offset);
    entry = static_cast<Integer>(base + offset);
  }
}

}  // namespace

std::uint32_t frame_checksum(std::string_view payload) {
  return static_cast<std::uint32_t>(XXH3_64bits(payload.data(), payload.size()));
}

std::optional<FrameHeader> read_frame_header(std::string_view bytes) {
  FrameReader reader(bytes);
  if (reader.take_bytes(kFrameMagic.size()) != kFrameMagic) return std::nullopt;
  const FrameHeader header = {reader.take<std::uint8_t>(), reader.take<FrameType>(),
                              reader.take<std::uint32_t>(), reader.take<std::uint32_t>()};
  if (reader.take<std::uint16_t>() != header_checksum(bytes)) return std::nullopt;
  return header;
}

FrameWriter::FrameWriter(std::string& out, FrameType type)
    : out_(out), start_(out.size()), type_(type) {
  out_.append(kFrameHeaderBytes, '\0');
}

void FrameWriter::put_numbers(const std::vector<double>& column) {
  put_bytes({reinterpret_cast<const char*>(column.data()), column.size() * sizeof(double)});
}

void FrameWriter::put_integers(const std::vector<std::int64_t>& column) {
  const auto [least, greatest] = std::ranges::minmax(column);
  const auto base = static_cast<std::uint64_t>(least);
  const std::uint64_t range = static_cast<std::uint64_t>(greatest) - base;
  const auto width =
      static_cast<std::uint8_t>(range == 0 ? 0 : std::bit_ceil((std::bit_width(range) + 7U) / 8U));
  put(base);
  put(width);
  if (width == 1) write_offsets<std::uint8_t>(out_, column, base);
  if (width == 2) write_offsets<std::uint16_t>(out_, column, base);
  if (width == 4) write_offsets<std::uint32_t>(out_, column, base);
  if (width == 8) write_offsets<std::uint64_t>(out_, column, base);
}

void FrameWriter::put_size(std::size_t size) {
  for (; size >= kMore; size >>= 7U) out_ += static_cast<char>(size | kMore);
  out_ += static_cast<char>(size);
}

void FrameWriter::put_text(std::string_view text) {
  put_size(text.size());
  put_bytes(text);
}

void FrameWriter::put_attributes(AttributesView attributes) {
  std::size_t count = 0;
  for ([[maybe_unused]] const auto& attribute : attributes) ++count;
  put_size(count);
  for (const auto& [name, value] : attributes) {
    put_text(name);
    const auto* number = std::get_if<double>(&value);
    if (number != nullptr && std::isfinite(*number)) {
      put(kNumber);
      put(*number);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      put(kText);
      put_text(*text);
    } else if (const auto* flag = std::get_if<bool>(&value)) {
      put(*flag ? kTrue : kFalse);
    } else {
      put(kNull);
    }
  }
}

void FrameWriter::finish() {
  const std::string_view payload = std::string_view(out_).substr(start_ + kFrameHeaderBytes);
  if (payload.size() > kMaxDocumentBytes) {
    throw Error(Error::Kind::kLimit,
                std::string("one instant ") + document_too_large().what() + ".");
  }
  std::string header(kFrameMagic);
  const auto append = [&](auto number) {
    header.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  append(kBinaryVersion);
  append(type_);
  append(static_cast<std::uint32_t>(payload.size()));
  append(frame_checksum(payload));
  append(header_checksum(header));
  out_.replace(start_, kFrameHeaderBytes, header);
}

void FrameReader::require(bool sound) {
  if (!sound) throw DocumentError(Error::Kind::kInput, "is malformed");
}

std::string_view FrameReader::take_bytes(std::size_t size) {
  require(size <= rest_.size());
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

void FrameReader::take_numbers(std::uint32_t size, std::vector<double>& column) {
  const std::string_view bytes = take_bytes(size * sizeof(double));
  column.resize(size);
  std::memcpy(column.data(), bytes.data(), bytes.size());
}

template <typename Integer>
void FrameReader::take_integers(std::uint32_t size, std::vector<Integer>& column) {
  const auto base = take<std::uint64_t>();
  const std::size_t width = take<std::uint8_t>();
  require(width == 0 || (std::has_single_bit(width) && width <= sizeof base));
  const char* bytes = take_bytes(size * width).data();
  column.resize(size);
  if (width == 0) std::ranges::fill(column, static_cast<Integer>(base));
  if (width == 1) read_offsets<std::uint8_t>(bytes, base, column);
  if (width == 2) read_offsets<std::uint16_t>(bytes, base, column);
  if (width == 4) read_offsets<std::uint32_t>(bytes, base, column);
  if (width == 8) read_offsets<std::uint64_t>(bytes, base, column);
}
template void FrameReader::take_integers(std::uint32_t, std::vector<std::int64_t>&);
template void FrameReader::take_integers(std::uint32_t, std::vector<std::uint32_t>&);

std::uint32_t FrameReader::take_size() {
  std::uint32_t size = 0;
  for (unsigned shift = 0;; shift += 7) {
    require(shift < 28);
    const unsigned byte = take<std::uint8_t>();
    size |= (byte & (kMore - 1)) << shift;
    if (byte < kMore) return size;
  }
}

Value FrameReader::take_value() {
  const auto tag = take<std::uint8_t>();
  if (tag == kText) return take_text();
  if (tag == kNull) return Null();
  if (tag == kFalse || tag == kTrue) return tag == kTrue;
  require(tag == kNumber);
  const auto number = take<double>();
  require(std::isfinite(number));
  return number;
}

AttributesView FrameReader::take_attributes() {
  const std::uint32_t count = take_size();
  if (count > kMaxAttributes + 1) throw too_many_attributes();  // A value that is text is one too.
  attributes_.clear();
  names_.clear();
  for (std::uint32_t i = 0; i < count; ++i) {
    names_.push_back(take_text());
    attributes_.add(names_.back(), take_value());
  }
  if (names_ != checked_names_) {
    checked_names_ = names_;
    std::ranges::sort(names_);
    require(std::ranges::adjacent_find(names_) == names_.end());
  }
  if (attributes_.view().packed().size() > kMaxLineBytes) throw reading_too_long();
  return attributes_.view();
}

}  // namespace ldv::format
