// What an address promises by its spelling, and by the name of the field that holds it.
#pragma once

#include <string>
#include <string_view>

namespace ldv::camera {

// Merits, from 0 to 1. Only their order was chosen with care.
inline constexpr double kStillMerit = 1;
inline constexpr double kLikelyStill = 0.75;
inline constexpr double kStreamMerit = 0.6;
inline constexpr double kMayBeStill = 0.38;
// A column below the first is no source of pictures, and one below the second is no second choice.
inline constexpr double kLeastMerit = 0.1;
inline constexpr double kLeastFallback = 0.35;

struct Look {
  // kUnread is a protocol or a manifest that no poll reads. kUnclear may be a picture or a page.
  enum class Kind { kUnread, kPage, kIcon, kUnclear, kStream, kStill };

  Kind kind = Kind::kUnread;
  double merit = 0;  // A still beats a stream, which beats a thumbnail.
};

Look look_of(std::string_view text);
// What a field's name makes of the merit of the addresses in it.
double factor_of_name(std::string_view name, Look usual);
bool says_icon(std::string_view text);
// A picture of where the camera stands.
bool says_map(std::string_view text);
bool says_current(std::string_view text);

bool has_scheme(std::string_view text);
// HTML, or a sentence with an address in it.
bool is_markup(std::string_view text);
// The likeliest camera in it, as written there. Empty if there is none.
std::string url_in_markup(std::string_view text);

}  // namespace ldv::camera
