#include "format/text_decoder.h"

#include "tests/support/test.h"

namespace ldv::format {
namespace {

using namespace std::string_view_literals;

void expect_text(std::string_view bytes, std::string_view wanted,
                 const std::string& encoding = {}) {
  for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
    TextDecoder decoder({.encoding = encoding});
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      text += decoder.decode(bytes.substr(at, piece), false);
    }
    EXPECT_EQ(text.append(decoder.decode({}, true)), wanted);
  }
}

TEST(utf8_loses_only_its_byte_order_mark) {
  expect_text("\xEF\xBB\xBFTöölö 🚗", "Töölö 🚗");
  expect_text("a", "a");
}

TEST(other_bytes_are_windows_1252) {
  expect_text("T\xF6\xF6l\xF6 \x80 \x93x\x94 \x9F ö \xE9", "Töölö € “x” Ÿ ö é");
  expect_text("\xE9\x81\0\xE9"sv, "é\u0081\0é"sv);
}

TEST(utf16_is_read_in_either_order_with_or_without_a_mark) {
  expect_text("\xFF\xFEi\0\xF6\0\x3D\xD8\x97\xDE"sv, "iö🚗");
  expect_text("\xFE\xFF\0i\0\xF6\xD8\x3D\xDE\x97"sv, "iö🚗");
  expect_text("i\0d\0"sv, "id");
  expect_text("\0i\0d"sv, "id");
  expect_text("\xFF\xFE\x3D\xD8x\0"sv, "\uFFFDx");
}

TEST(a_named_encoding_is_read_however_it_is_cut) {
  expect_text("\xCC\xEE\xF1\xF2", "Мост", "windows-1251");
  expect_text("\xA3\xF3\x64\xBC", "Łódź", "ISO-8859-2");
  expect_text("\x93\x8C\x8B\x9E \x95\x5C \x87\x40 \\~", "東京 表 ① \\~", "Shift_JIS");
  expect_text("\xFF\xFEi\0d\0"sv, "id", "UTF-16LE");
  expect_text("Hu\xEA", "Huê", "windows-1258");  // It holds a letter back for an accent.
  expect_text("\xEF\xBB\xBFМост", "Мост", "windows-1251");
  EXPECT_EQ(decode_text(std::string(3000, '\xE0'), "windows-1251").size(), 6000U);
}

TEST(a_wrong_encoding_is_an_error_after_the_good_text) {
  EXPECT_ERROR(check_encoding("klingon"), "there is no encoding \"klingon\"");
  EXPECT_ERROR(decode_text("a\n\x93", "Shift_JIS"), "is not Shift_JIS at its line 2");
  TextDecoder decoder({.encoding = "UTF-8"});
  EXPECT_EQ(decoder.decode("a\nb\n\xE9 c", false), "a\nb\n");
  EXPECT_ERROR(decoder.decode({}, true), "the input is not UTF-8 at its line 3");
}

}  // namespace
}  // namespace ldv::format
