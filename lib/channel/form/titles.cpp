#include "channel/form/titles.h"

#include <absl/strings/ascii.h>

#include <vector>

#include "core/text.h"
#include "format/record.h"

namespace ldv::channel::form {
namespace {

bool parts_words(char c) { return c == '_' || c == '-' || c == '.' || c == ' '; }

// At the N of stationName, and at the S of GPSStation.
bool starts_word(std::string_view name, std::size_t i) {
  if (i == 0 || !absl::ascii_isupper(name[i])) return false;
  return !absl::ascii_isupper(name[i - 1]) ||
         (i + 1 < name.size() && absl::ascii_islower(name[i + 1]));
}

std::string written_out(const std::string& word) {
  const std::string small = lower(word);
  if (small == "lat") return "latitude";
  if (small == "lon" || small == "lng") return "longitude";
  if (small == "num") return "number";
  if (small == "id") return "ID";
  const bool is_acronym = word.size() > 1 && std::ranges::none_of(word, absl::ascii_islower);
  return is_acronym ? word : small;
}

}  // namespace

std::string title_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (absl::ascii_ispunct(name[i]) && !parts_words(name[i])) return std::string(name);
    if (parts_words(name[i]) || starts_word(name, i)) words.emplace_back();
    if (!parts_words(name[i])) words.back() += name[i];
  }
  std::string title;
  for (const std::string& word : words) {
    if (!word.empty()) title += (title.empty() ? "" : " ") + written_out(word);
  }
  if (title.empty()) return std::string(name);
  title[0] = absl::ascii_toupper(title[0]);
  return title;
}

bool spells(std::string_view words, std::string_view name) {
  const std::string folded = format::fold_name(words);
  return !folded.empty() &&
         (folded == format::fold_name(name) || folded == format::fold_name(title_of(name)));
}

}  // namespace ldv::channel::form
