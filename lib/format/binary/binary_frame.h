// The frames of the binary format, and the numbers, text and attributes in them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "view/attributes.h"

namespace ldv::format {

static_assert(std::endian::native == std::endian::little, "columns are copied as they are");

inline constexpr std::string_view kFrameMagic = "\x89LDV";
inline constexpr std::uint8_t kBinaryVersion = 1;
inline constexpr std::size_t kFrameHeaderBytes = 16;
// So that a frame's sources can be numbered in 16 bits.
inline constexpr std::size_t kMaxFrameReadings = 1 << 16;

enum class FrameType : std::uint8_t { kReadings = 1, kViewStep = 2, kViewProgress = 3 };

struct FrameHeader {
  std::uint8_t version;
  FrameType type;
  std::uint32_t length;  // Of the payload.
  std::uint32_t checksum;
};

// Nothing if `bytes`, which are at least a header long, start with no intact header.
std::optional<FrameHeader> read_frame_header(std::string_view bytes);
std::uint32_t frame_checksum(std::string_view payload);

// Appends one frame to a string.
class FrameWriter {
 public:
  FrameWriter(std::string& out, FrameType type);

  template <typename Number>
  void put(Number number) {
    out_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void put_numbers(const std::vector<double>& column);
  // As offsets from the least, in as few bytes as the greatest needs. The column is not empty.
  void put_integers(const std::vector<std::int64_t>& column);
  void put_bytes(std::string_view bytes) { out_ += bytes; }
  void put_size(std::size_t size);
  void put_text(std::string_view text);
  void put_attributes(AttributesView attributes);
  // Throws if the frame is too large to be read back.
  void finish();

 private:
  std::string& out_;
  std::size_t start_;
  FrameType type_;
};

// Reads a payload. It trusts nothing: every function throws a DocumentError if the bytes are wrong.
class FrameReader {
 public:
  explicit FrameReader(std::string_view payload) : rest_(payload) {}

  static void require(bool sound);

  template <typename Number>
  Number take() {
    Number number;
    std::memcpy(&number, take_bytes(sizeof number).data(), sizeof number);
    return number;
  }
  // These two replace `column` with `size` entries, of which there is at least one.
  void take_numbers(std::uint32_t size, std::vector<double>& column);
  // For std::int64_t, and for std::uint32_t, which keeps the low bits.
  template <typename Integer>
  void take_integers(std::uint32_t size, std::vector<Integer>& column);
  std::string_view take_bytes(std::size_t size);
  std::uint32_t take_size();
  std::string_view take_text() { return take_bytes(take_size()); }
  // Valid until the next call.
  AttributesView take_attributes();
  void finish() const { require(rest_.empty()); }

 private:
  Value take_value();

  std::string_view rest_;
  AttributesBuilder attributes_;
  std::vector<std::string_view> names_;
  std::vector<std::string_view> checked_names_;
};

}  // namespace ldv::format
