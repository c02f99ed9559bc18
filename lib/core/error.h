// The exception for every failure that a user can act on.
#pragma once

#include <stdexcept>
#include <string>

#include "core/source_location.h"

namespace ldv {

// Its message names the thing, the cause and the way out, and is shown to the user as it is.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    kSetting,   // A property or flag has a bad value.
    kInput,     // The data cannot be understood.
    kNotFound,  // A file or other resource does not exist.
    kRead,
    kWrite,
    kLimit,  // A stated limit was passed.
  };

  Error(Kind kind, const std::string& message, SourceLocation where = SourceLocation::current())
      : std::runtime_error(message), kind_(kind), where_(where) {}

  Kind kind() const { return kind_; }
  SourceLocation where() const { return where_; }

 private:
  Kind kind_;
  SourceLocation where_;
};

}  // namespace ldv
