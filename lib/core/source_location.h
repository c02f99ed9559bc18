// A place in our own source, for errors, warnings and the log.
#pragma once

namespace ldv {

// As std::source_location, which Clang lacks before version 15.
struct SourceLocation {
  const char* file = "";
  const char* function = "";
  int line = 0;

  // As a default argument, it is the place of the call.
  static constexpr SourceLocation current(const char* file = __builtin_FILE(),
                                          const char* function = __builtin_FUNCTION(),
                                          int line = __builtin_LINE()) {
    return {file, function, line};
  }
};

}  // namespace ldv
