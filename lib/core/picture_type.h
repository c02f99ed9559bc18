// Tells a picture's format from its first bytes.
#pragma once

#include <string_view>

namespace ldv {

enum class PictureType { kNone, kJpeg, kPng, kGif, kWebp };

inline PictureType picture_type(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xD8")) return PictureType::kJpeg;
  if (bytes.starts_with("\x89PNG")) return PictureType::kPng;
  if (bytes.starts_with("GIF8")) return PictureType::kGif;
  const bool is_riff = bytes.size() >= 12 && bytes.starts_with("RIFF");
  return is_riff && bytes.substr(8, 4) == "WEBP" ? PictureType::kWebp : PictureType::kNone;
}

// Null for anything else, such as SVG, which a browser would run.
inline const char* media_type_of(std::string_view bytes) {
  switch (picture_type(bytes)) {
    case PictureType::kJpeg:
      return "image/jpeg";
    case PictureType::kPng:
      return "image/png";
    case PictureType::kGif:
      return "image/gif";
    case PictureType::kWebp:
      return "image/webp";
    default:
      return nullptr;
  }
}

}  // namespace ldv
