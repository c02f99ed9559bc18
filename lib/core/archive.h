// The layout of saved state: a magic word, a version, plain values, and perhaps a checksum.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace ldv {

struct ArchiveFormat {
  std::string_view magic;
  std::uint32_t version;
  std::string_view what;  // For messages, as in "a baseline".
  // A CRC-32 at the end, for files that are not synced and so may be torn by a power cut.
  bool has_checksum = false;
};

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

// Values are in the machine's byte order. Another order reads as another version.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(const ArchiveFormat& format);

  template <Plain T>
  void put(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  // With their number.
  void put_bytes(std::string_view bytes);

  std::string finish() &&;

 private:
  std::string bytes_;
  bool has_checksum_;
};

// Everything here throws ldv::Error if the bytes are not what a writer of this format made.
class ArchiveReader {
 public:
  ArchiveReader(std::string_view bytes, const ArchiveFormat& format);

  template <Plain T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  // A value from `least` to `most`.
  template <Plain T>
  T get(T least, T most) {
    const T value = get<T>();
    require(value >= least && value <= most);
    return value;
  }
  std::string_view get_bytes() { return take(get<std::uint32_t>()); }

  static void require(bool sound);

 private:
  std::string_view take(std::size_t size);

  std::string_view rest_;
};

std::uint32_t crc32_of(std::string_view bytes);

}  // namespace ldv
