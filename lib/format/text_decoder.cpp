#include "format/text_decoder.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "format/limits.h"
#include "format/record.h"

namespace ldv::format {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// How many bytes at the end may be the start of a character.
std::size_t unfinished_tail(std::string_view bytes) {
  for (std::size_t count = 1; count <= 3 && count <= bytes.size(); ++count) {
    const auto byte = static_cast<unsigned char>(bytes[bytes.size() - count]);
    if (byte < 0x80) return 0;
    if (byte >= 0xC0) return count < static_cast<std::size_t>(g_utf8_skip[byte]) ? count : 0;
  }
  return 0;
}

}  // namespace

TextDecoder::TextDecoder(TextOptions options) : options_(std::move(options)) {
  if (!options_.encoding.empty()) open(options_.encoding);
}

void TextDecoder::open(const std::string& encoding) {
  // What is called Shift_JIS is written as Windows does. iconv's own has no \ and no ~.
  const bool is_shift_jis = fold_name(encoding) == "shiftjis" || fold_name(encoding) == "sjis";
  GIConv converter = g_iconv_open("UTF-8", is_shift_jis ? "CP932" : encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw DocumentError(Error::Kind::kSetting,
                        "there is no encoding " + excerpt(encoding) +
                            ". Set encoding to one that iconv -l lists, such as windows-1251");
  }
  converter_.reset(converter);
}

std::string_view TextDecoder::decode(std::string_view bytes, bool last) {
  if (!held_.empty()) bytes = joined_.assign(held_).append(bytes);
  std::string_view text;
  text_.clear();
  detected_ = detected_ || detect(bytes, last);
  if (detected_) text = is_utf8_ ? from_utf8(bytes, last) : from_other(bytes, last);
  held_ = bytes;
  if (!text.empty() && std::exchange(at_start_, false) && text.starts_with(kUtf8Mark)) {
    text.remove_prefix(kUtf8Mark.size());
  }
  return text;
}

bool TextDecoder::detect(std::string_view bytes, bool last) {
  if (bytes.size() < kUtf8Mark.size() && !last) return false;
  if (converter_ && !bytes.starts_with(kUtf8Mark)) return true;
  converter_.reset();
  const bool alternates =
      bytes.size() > 2 && (bytes[0] == 0) == (bytes[2] == 0) && (bytes[0] == 0) != (bytes[1] == 0);
  if (bytes.starts_with("\xFF\xFE") || (alternates && bytes[1] == 0)) {
    open("UTF-16LE");
  } else if (bytes.starts_with("\xFE\xFF") || alternates) {
    open("UTF-16BE");
  }
  is_utf8_ = !converter_;
  return true;
}

// Appends as much as it can to the text. Returns iconv's reason for stopping short, or 0.
int TextDecoder::convert(std::string_view& bytes) {
  std::array<char, 1024> piece{};
  int fault = E2BIG;
  while (fault == E2BIG) {
    char* in = const_cast<char*>(bytes.data());  // With null, iconv gives what it has held back.
    gsize in_left = bytes.size();
    char* out = piece.data();
    gsize out_left = piece.size();
    fault = g_iconv(converter_.get(), &in, &in_left, &out, &out_left) == G_MAXSIZE ? errno : 0;
    text_.append(piece.data(), out);
    bytes.remove_prefix(bytes.size() - in_left);
  }
  return fault;
}

std::string_view TextDecoder::from_utf8(std::string_view& bytes, bool last) {
  std::string_view whole = bytes.substr(0, bytes.size() - (last ? 0 : unfinished_tail(bytes)));
  bytes.remove_prefix(whole.size());
  if (whole.empty() || options_.keeps_stray_bytes || simdjson::validate_utf8(whole)) return whole;

  if (!converter_) open("WINDOWS-1252");
  const char* stop = nullptr;
  while (!g_utf8_validate_len(whole.data(), whole.size(), &stop)) {
    text_.append(whole.data(), stop);
    whole.remove_prefix(stop + 1 - whole.data());
    // The five bytes that Windows-1252 leaves out are Latin-1's control characters.
    if (std::string_view stray(stop, 1); convert(stray) != 0) text_ += {'\xC2', *stop};
  }
  return text_.append(whole);
}

std::string_view TextDecoder::from_other(std::string_view& bytes, bool last) {
  while (!bytes.empty()) {
    const int fault = convert(bytes);
    if (fault == 0 || (fault == EINVAL && !last)) break;
    if (options_.encoding.empty()) {
      if (bytes.size() > 1) text_ += "\uFFFD";  // For half a surrogate pair of UTF-16.
      bytes.remove_prefix(std::min<std::size_t>(bytes.size(), 2));
      continue;
    }
    if (!text_.empty() && !last) break;  // What came before the fault is good.
    throw DocumentError(Error::Kind::kInput,
                        options_.subject + "is not " + options_.encoding + " at its line " +
                            std::to_string(line_ + std::ranges::count(text_, '\n')) +
                            ". Set encoding to the one that it was saved in");
  }
  if (std::string_view end; last) convert(end);
  line_ += std::ranges::count(text_, '\n');
  return text_;
}

void check_encoding(const std::string& encoding) {
  static_cast<void>(TextDecoder({.encoding = encoding}));
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < '\t'; });
}

std::string decode_text(std::string_view bytes, const std::string& encoding) {
  return std::string(TextDecoder({.encoding = encoding, .subject = ""}).decode(bytes, true));
}

}  // namespace ldv::format
