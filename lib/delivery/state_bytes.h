// Plain values in the machine's byte order, for state files. Readers take bytes from the front, and
// throw if there are too few.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"

namespace ldv::delivery {

[[noreturn]] inline void refuse_state() {
  throw Error(Error::Kind::kInput, "it is damaged or cut short");
}

template <typename T>
void put(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

inline void put_text(std::string& out, std::string_view text) {
  put(out, static_cast<std::uint32_t>(text.size()));
  out += text;
}

inline std::string_view take(std::string_view& bytes, std::size_t size) {
  if (bytes.size() < size) refuse_state();
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

template <typename T>
T get(std::string_view& bytes) {
  T value;
  take(bytes, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

inline std::string get_text(std::string_view& bytes) {
  return std::string(take(bytes, get<std::uint32_t>(bytes)));
}

}  // namespace ldv::delivery
