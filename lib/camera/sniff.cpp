#include "camera/sniff.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "camera/words.h"
#include "core/picture_type.h"
#include "core/text.h"

namespace ldv::camera {
namespace {

using namespace std::string_view_literals;

bool has_at(std::string_view bytes, std::size_t at, std::initializer_list<std::string_view> marks) {
  const std::string_view rest = bytes.substr(std::min(at, bytes.size()));
  return std::ranges::any_of(marks, [&](std::string_view mark) { return rest.starts_with(mark); });
}

bool is_video(std::string_view bytes) {
  constexpr std::size_t kTransportPacket = 188;
  return has_at(bytes, 4, {"ftyp", "styp", "moov", "mdat"}) || has_at(bytes, 8, {"AVI "}) ||
         has_at(bytes, 0,
                {"\x1a\x45\xdf\xa3", "FLV\x01", "OggS", "\x30\x26\xb2\x75", "\0\0\1\xba"sv}) ||
         (has_at(bytes, 0, {"G"}) && has_at(bytes, kTransportPacket, {"G"}) &&
          has_at(bytes, 2 * kTransportPacket, {"G"}));
}

std::string text_head(std::string_view bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  return lower(trim(bytes.substr(0, kSniffSize)));
}

}  // namespace

Content sniff(std::string_view bytes) {
  if (const PictureType type = picture_type(bytes); type != PictureType::kNone) {
    return type == PictureType::kJpeg ? Content::kJpeg : Content::kOtherPicture;
  }
  if (is_video(bytes)) return Content::kVideo;
  const std::string head = text_head(bytes);
  if (head.starts_with("#extm3u")) return Content::kPlaylist;
  if (has_at(head, 0, {"--", "content-type:", "content-length:"})) return Content::kMultipart;
  const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); };
  return std::ranges::any_of(head, is_control) ? Content::kUnknown : Content::kText;
}

bool plays_as_it_comes(std::string_view video) {
  constexpr std::size_t kLongestHeader = 16U << 10;
  if (has_at(video, 8, {"AVI "})) return false;
  return !has_at(video, 4, {"ftyp", "moov", "mdat"}) ||
         contains_any(video.substr(0, kLongestHeader), {"mvex"});
}

std::optional<std::size_t> index_after(std::string_view video) {
  const auto number = [&](std::size_t at, std::size_t size) {
    std::uint64_t value = 0;
    for (const unsigned char byte : video.substr(at, size)) value = value << 8U | byte;
    return value;
  };
  // Each box starts with its size and its type. A size of 1 says that a longer one follows.
  for (std::size_t at = 0; at + 16 <= video.size();) {
    const std::uint64_t size = number(at, 4) == 1 ? number(at + 8, 8) : number(at, 4);
    if (size < 8 || size > UINT32_MAX) break;
    if (has_at(video, at + 4, {"mdat"})) return at + size;
    if (!has_at(video, at + 4, {"ftyp", "free", "skip", "wide", "uuid"})) break;
    at += size;
  }
  return std::nullopt;
}

std::optional<Fault> fault_of_text(std::string_view bytes) {
  if (sniff(bytes) != Content::kText) return std::nullopt;
  const std::string head = text_head(bytes);
  std::string what = "text";
  if (head.empty()) {
    what = "an empty answer";
  } else if (contains_any(head, {"<html", "<!doctype html", "<body", "<head", "<h1"})) {
    what = "an HTML page";
  } else if (head.starts_with('<')) {
    what = "an XML document";
  } else if (has_at(head, 0, {"{", "["})) {
    what = "a JSON document";
  }
  return Fault{Fault::Status::kCorrupt, what + " came instead of a picture"};
}

Content content_by_name(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return Content::kUnknown;
  const std::string ending = lower(name.substr(dot + 1));
  if (is_any(ending, {"jpg", "jpeg", "jpe", "jfif", "png", "webp", "bmp", "tif", "tiff", "gif"})) {
    return Content::kJpeg;
  }
  if (is_any(ending, {"mp4", "m4v", "mov", "avi", "mkv", "webm", "ts", "flv", "mpg", "wmv"})) {
    return Content::kVideo;
  }
  if (is_any(ending, {"mjpg", "mjpeg"})) return Content::kMultipart;
  if (is_any(ending, {"m3u8", "m3u"})) return Content::kPlaylist;
  if (is_any(ending, {"htm", "html", "shtml", "pdf", "xml", "json", "txt"})) return Content::kText;
  return Content::kUnknown;
}

}  // namespace ldv::camera
