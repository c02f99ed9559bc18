// Looking for words in names and addresses. Letter case is ASCII's.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"

namespace ldv::camera {

using Words = std::initializer_list<std::string_view>;

bool contains_any(std::string_view text, Words parts);
// "currentImageURL", "current_image_url" and "Current image URL" give the same three, in lower
// case.
std::vector<std::string> words_of(std::string_view name);
bool has_word(std::string_view name, Words words);
// The words of the last part of a dotted name, run together: "location.Camera_ID" is "cameraid".
std::string plain_name(std::string_view name);

}  // namespace ldv::camera
