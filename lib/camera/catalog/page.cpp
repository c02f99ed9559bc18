#include "camera/catalog/page.h"

#include <algorithm>

#include "camera/pattern.h"
#include "camera/sniff.h"
#include "camera/words.h"
#include "core/error.h"
#include "core/text.h"
#include "format/gzip.h"
#include "format/json/json_document.h"
#include "format/text_decoder.h"
#include "format/xml/xml_document.h"

namespace ldv::camera {
namespace {

// Web maps load their lists as scripts: `var cameras = [...];` or `show({...})`.
std::string_view without_script(std::string_view text) {
  static const Pattern opening(R"(^(?:(?:var|let|const)\s+)?[\w$.]+\s*[=(]\s*(?=[\[{]))");
  const auto parts = opening.find(text.substr(0, 200));
  if (parts.empty()) return text;
  return text.substr(0, text.find_last_not_of("); \r\n") + 1).substr(parts[0].size());
}

// A Markdown fence, or comments above a document. Left in, they would make it pass for CSV.
std::string_view without_pasted_lines(std::string_view text) {
  while (text.starts_with("```") || text.starts_with("//") || text.starts_with("# ")) {
    text = trim(text.substr(std::min(text.find('\n'), text.size())));
  }
  return text.ends_with("```") ? trim(text.substr(0, text.size() - 3)) : text;
}

// The marks are short, so a table may start with one by chance. But it holds no zero byte,
// unless it is UTF-16.
bool is_picture_or_video(std::string_view bytes) {
  const Content content = sniff(bytes);
  return (content == Content::kJpeg || content == Content::kOtherPicture ||
          content == Content::kVideo) &&
         bytes.substr(0, kSniffSize).find('\0') != std::string_view::npos &&
         !bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff");
}

// One document, or else one on each line.
format::Node read_json_or_lines(std::string_view text) {
  const std::string_view first = trim(text.substr(0, text.find('\n')));
  if (first.size() == text.size() || !first.starts_with('{') || !first.ends_with('}') ||
      !trim(text.substr(first.size())).starts_with('{')) {
    return format::read_json(text);
  }
  std::string array;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    array.append(array.empty() ? "[" : ",").append(line);
    text = trim(text.substr(line.size()));
  }
  return format::read_json(array + ']');
}

}  // namespace

Page Page::read(std::string_view bytes, const std::string& encoding) {
  std::string unpacked;
  if (format::is_gzip(bytes)) bytes = unpacked = format::gunzip(bytes);
  if (bytes.starts_with("PK\3\4")) {
    throw Error(Error::Kind::kInput,
                "is compressed, or a workbook. Unpack it (a KMZ holds a KML), or save it as CSV.");
  }
  if (is_picture_or_video(bytes)) {
    throw Error(Error::Kind::kInput,
                "is a picture or a video, not a list of cameras. For one camera, set uri instead.");
  }
  const std::string decoded =
      encoding.empty() ? format::decode_document(bytes) : format::decode_text(bytes, encoding);
  const std::string_view text = without_script(without_pasted_lines(trim(decoded)));
  if (text.empty()) throw Error(Error::Kind::kInput, "is empty");
  if (contains_any(lower(text.substr(0, 100)), {"<html", "<!doctype html"})) {
    throw Error(Error::Kind::kInput, "is a web page. Give the address of the data itself.");
  }
  if (text.starts_with('<')) return {format::read_xml(text)};
  if (text.starts_with('{') || text.starts_with('[')) return {read_json_or_lines(text)};
  return {.text = std::string(decoded.find("```") == std::string::npos ? decoded : text)};
}

}  // namespace ldv::camera
