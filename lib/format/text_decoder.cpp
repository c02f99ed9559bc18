#include "format/text_decoder.h"

#include <glib.h>
#include <simdjson.h>

#include <algorithm>
#include <array>

namespace ldv::format {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr gunichar kReplacement = 0xFFFD;

void append_character(std::string& out, gunichar character) {
  std::array<char, 6> bytes{};
  out.append(bytes.data(), g_unichar_to_utf8(character, bytes.data()));
}

gunichar from_windows_1252(unsigned char byte) {
  // It differs from Latin-1 only in these, from 0x80 on.
  constexpr std::u16string_view kDiffering = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  return byte >= 0x80 && byte < 0xA0 ? kDiffering[byte - 0x80] : byte;
}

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

std::string_view TextDecoder::decode(std::string_view bytes, bool last) {
  if (!held_.empty()) bytes = joined_.assign(held_).append(bytes);
  std::string_view text;
  if (encoding_ != Encoding::kUnknown || detect(bytes, last)) {
    text = encoding_ == Encoding::kUtf8 ? from_utf8(bytes, last) : from_utf16(bytes, last);
  }
  held_ = bytes;
  return text;
}

bool TextDecoder::detect(std::string_view& bytes, bool last) {
  if (bytes.size() < kUtf8Mark.size() && !last) return false;
  encoding_ = Encoding::kUtf8;
  if (bytes.starts_with(kUtf8Mark)) {
    bytes.remove_prefix(kUtf8Mark.size());
  } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    encoding_ = bytes[0] == '\xFF' ? Encoding::kUtf16Little : Encoding::kUtf16Big;
    bytes.remove_prefix(2);
  } else if (bytes.size() > 2 && bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0) {
    encoding_ = Encoding::kUtf16Little;
  } else if (bytes.size() > 2 && bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0) {
    encoding_ = Encoding::kUtf16Big;
  }
  return true;
}

std::string_view TextDecoder::from_utf8(std::string_view& bytes, bool last) {
  std::string_view whole = bytes.substr(0, bytes.size() - (last ? 0 : unfinished_tail(bytes)));
  bytes.remove_prefix(whole.size());
  if (whole.empty() || simdjson::validate_utf8(whole)) return whole;

  text_.clear();
  while (!whole.empty()) {
    const char* stop = nullptr;
    g_utf8_validate_len(whole.data(), whole.size(), &stop);
    text_.append(whole.data(), stop);
    whole.remove_prefix(stop - whole.data());
    if (whole.empty()) break;
    append_character(text_, from_windows_1252(whole[0]));
    whole.remove_prefix(1);
  }
  return text_;
}

std::string_view TextDecoder::from_utf16(std::string_view& bytes, bool last) {
  const auto unit = [&](std::size_t at) -> gunichar {
    const std::size_t high = encoding_ == Encoding::kUtf16Big ? 0 : 1;
    return static_cast<unsigned char>(bytes[at + high]) * 256U +
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  const auto is_leading = [](gunichar half) { return half >= 0xD800 && half < 0xDC00; };
  const auto is_trailing = [](gunichar half) { return half >= 0xDC00 && half < 0xE000; };

  text_.clear();
  while (bytes.size() >= 2) {
    const gunichar first = unit(0);
    if (is_leading(first) && bytes.size() < 4 && !last) break;
    if (is_leading(first) && bytes.size() >= 4 && is_trailing(unit(2))) {
      append_character(text_, 0x10000 + (first - 0xD800) * 0x400 + (unit(2) - 0xDC00));
      bytes.remove_prefix(4);
    } else {
      append_character(text_, is_leading(first) || is_trailing(first) ? kReplacement : first);
      bytes.remove_prefix(2);
    }
  }
  return text_;
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < '\t'; });
}

std::string decode_text(std::string_view bytes) {
  return std::string(TextDecoder().decode(bytes, true));
}

}  // namespace ldv::format
