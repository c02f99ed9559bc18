// Plain values as bytes, in an envelope that has a version and a checksum.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

namespace ldv::vision {

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

// Values are in the machine's byte order. Another order reads as another version.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(std::uint32_t version);

  template <Plain T>
  void put(const T& value) {
    bytes_.resize(bytes_.size() + sizeof value);
    std::memcpy(&bytes_[bytes_.size() - sizeof value], &value, sizeof value);
  }

  // With their number.
  void put_bytes(std::span<const std::uint8_t> bytes);

  std::vector<std::uint8_t> finish() &&;

 private:
  std::vector<std::uint8_t> bytes_;
};

// Everything here throws ldv::Error if the bytes are not what a writer of this version made.
class ArchiveReader {
 public:
  ArchiveReader(std::span<const std::uint8_t> bytes, std::uint32_t version);

  template <Plain T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof value), sizeof value);
    return value;
  }

  // A value from `least` to `most`.
  template <Plain T>
  T get(T least, T most) {
    const T value = get<T>();
    require(value >= least && value <= most);
    return value;
  }

  std::span<const std::uint8_t> get_bytes();

  static void require(bool sound);

 private:
  const std::uint8_t* take(std::size_t size);

  std::span<const std::uint8_t> rest_;
};

}  // namespace ldv::vision
