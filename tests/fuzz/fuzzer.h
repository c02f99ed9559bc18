// What every fuzzer holds its parsers to: any input is read, or refused with an ldv::Error.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/error.h"

namespace ldv::fuzz {

// Each fuzzer defines this.
void take(std::string_view input);

template <typename Read>
void attempt(Read&& read) {
  try {
    read();
  } catch (const Error&) {
  }
}

}  // namespace ldv::fuzz
