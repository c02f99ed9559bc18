// The states that a camera's reading can report.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace ldv::vision {

enum class Status : std::uint8_t {
  kOk,
  kLearning,
  kFrozen,
  kPlaceholder,
  kCorrupt,
  kObscured,
  kMoved,
  kUnreachable,
  kDenied,
};

// As a reading's `status` spells it.
constexpr std::string_view status_name(Status status) {
  constexpr std::array<std::string_view, 9> kNames = {"ok",          "learning",    "frozen",
                                                      "placeholder", "corrupt",     "obscured",
                                                      "moved",       "unreachable", "denied"};
  return kNames.at(static_cast<std::size_t>(status));
}

// Why a picture cannot be scored.
struct Fault {
  Status status = Status::kCorrupt;
  std::string detail;
};

}  // namespace ldv::vision
