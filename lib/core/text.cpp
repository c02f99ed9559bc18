#include "core/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <glib.h>

namespace ldv {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  while (!text.empty()) {
    if (g_ascii_isspace(text.front())) {
      text.remove_prefix(1);
    } else if (g_ascii_isspace(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

std::vector<std::string> list_items(std::string_view list, const char* separators) {
  std::vector<std::string> items = absl::StrSplit(std::string(list), absl::ByAnyChar(separators));
  for (std::string& item : items) item = std::string(trim(item));
  std::erase(items, "");
  return items;
}

std::string lower(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

}  // namespace ldv
