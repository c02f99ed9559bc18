// What a camera sent, judged by its first bytes and never by what it is called.
#pragma once

#include <optional>
#include <string_view>

#include "camera/frame.h"

namespace ldv::camera {

enum class Content { kJpeg, kOtherPicture, kVideo, kPlaylist, kMultipart, kText, kUnknown };

// Enough bytes for sniff() to be sure.
inline constexpr std::size_t kSniffSize = 512;

Content sniff(std::string_view bytes);

// Whether video is of a kind that needs no index from its end: not a plain MP4 or an AVI.
bool plays_as_it_comes(std::string_view video);

// For the beginning of an MP4 whose index follows its frames: where that is.
std::optional<std::size_t> index_after(std::string_view video);

// For nothing, a web page or other text: a notice that says so, without quoting it.
std::optional<Fault> fault_of_text(std::string_view bytes);

// What a name or a path promises by its extension: kJpeg stands for any picture.
Content content_by_name(std::string_view name);

}  // namespace ldv::camera
