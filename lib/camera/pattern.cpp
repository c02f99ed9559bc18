#include "camera/pattern.h"

#include <stdexcept>

namespace ldv::camera {

Pattern::Pattern(const char* expression)
    : regex_(g_regex_new(expression,
                         static_cast<GRegexCompileFlags>(G_REGEX_RAW | G_REGEX_CASELESS), {},
                         nullptr)) {
  if (regex_ == nullptr) throw std::invalid_argument(expression);
}

bool Pattern::occurs_in(std::string_view text) const {
  return !text.empty() && g_regex_match_full(regex_.get(), text.data(), std::ssize(text), 0, {},
                                             nullptr, nullptr) != FALSE;
}

std::vector<std::string_view> Pattern::find(std::string_view text) const {
  std::vector<std::string_view> parts;
  if (text.empty()) return parts;
  GMatchInfo* match = nullptr;
  if (g_regex_match_full(regex_.get(), text.data(), std::ssize(text), 0, {}, &match, nullptr) !=
      FALSE) {
    parts.resize(g_regex_get_capture_count(regex_.get()) + 1);
    for (int group = 0; group < g_match_info_get_match_count(match); ++group) {
      int start = -1;
      int end = -1;
      g_match_info_fetch_pos(match, group, &start, &end);
      if (start >= 0) parts[group] = text.substr(start, end - start);
    }
  }
  g_match_info_free(match);
  return parts;
}

}  // namespace ldv::camera
