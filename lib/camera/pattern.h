// A regular expression over bytes, in Perl's syntax, which ignores letter case.
#pragma once

#include <string_view>
#include <vector>

#include "core/handle.h"

namespace ldv::camera {

// Not std::regex, which overflows the stack on a long text.
class Pattern {
 public:
  explicit Pattern(const char* expression);

  bool occurs_in(std::string_view text) const;
  // The first match and then all its groups, as parts of `text`. Empty if there is no match.
  std::vector<std::string_view> find(std::string_view text) const;

 private:
  Handle<GRegex, g_regex_unref> regex_;
};

}  // namespace ldv::camera
