// Text as editors and spreadsheets save it, turned into UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace ldv::format {

// Drops a byte order mark, and reads UTF-16 with or without one. In other input, a byte that is not
// part of a UTF-8 character is taken as Windows-1252, which includes Latin-1.
class TextDecoder {
 public:
  // The text so far, however the bytes are cut. It is valid as long as `bytes` is, and until the
  // next call. With `last`, nothing is held back.
  std::string_view decode(std::string_view bytes, bool last);

 private:
  enum class Encoding { kUnknown, kUtf8, kUtf16Little, kUtf16Big };

  bool detect(std::string_view& bytes, bool last);
  std::string_view from_utf8(std::string_view& bytes, bool last);
  std::string_view from_utf16(std::string_view& bytes, bool last);

  Encoding encoding_ = Encoding::kUnknown;
  std::string held_;  // The start of a character.
  std::string joined_;
  std::string text_;
};

// True if `text` holds a control character that no text file would.
bool has_control_character(std::string_view text);

// A whole file, as UTF-8.
std::string decode_text(std::string_view bytes);

}  // namespace ldv::format
