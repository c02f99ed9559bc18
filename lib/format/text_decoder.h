// Text as editors and spreadsheets save it, turned into UTF-8.
#pragma once

#include <glib.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/handle.h"

namespace ldv::format {

struct TextOptions {
  // A name that iconv knows. UTF-8's byte order mark overrules it. If it is empty, the text is
  // UTF-16 or UTF-8, and a byte that is no part of a UTF-8 character is Windows-1252.
  std::string encoding;
  std::string subject = "the input ";  // What an error's message starts with.
  bool keeps_stray_bytes = false;      // And leaves them to a reader that knows what they are.
};

// Drops a byte order mark.
class TextDecoder {
 public:
  // Throws if the encoding is not known.
  explicit TextDecoder(TextOptions options = {});

  // The text so far, however the bytes are cut. It is valid as long as `bytes` is, and until the
  // next call. With `last`, nothing is held back. Throws on reaching bytes that the named encoding
  // does not have.
  std::string_view decode(std::string_view bytes, bool last);

 private:
  void open(const std::string& encoding);
  bool detect(std::string_view bytes, bool last);
  int convert(std::string_view& bytes);
  std::string_view from_utf8(std::string_view& bytes, bool last);
  std::string_view from_other(std::string_view& bytes, bool last);

  TextOptions options_;
  Handle<std::remove_pointer_t<GIConv>, g_iconv_close> converter_;
  bool detected_ = false;
  bool is_utf8_ = false;  // Then the converter is for stray bytes.
  bool at_start_ = true;
  std::uint64_t line_ = 1;
  std::string held_;  // The start of a character.
  std::string joined_;
  std::string text_;
};

// Throws if it is neither empty nor known.
void check_encoding(const std::string& encoding);

// True if `text` holds a control character that no text file would.
bool has_control_character(std::string_view text);

// A whole file, as UTF-8. An error's message continues a sentence that names the file.
std::string decode_text(std::string_view bytes, const std::string& encoding = {});

}  // namespace ldv::format
