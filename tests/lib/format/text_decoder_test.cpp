#include "format/text_decoder.h"

#include "tests/support/test.h"

namespace ldv::format {
namespace {

using namespace std::string_view_literals;

void expect_text(std::string_view bytes, std::string_view wanted) {
  for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
    TextDecoder decoder;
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
}

TEST(utf16_is_read_in_either_order_with_or_without_a_mark) {
  expect_text("\xFF\xFEi\0\xF6\0\x3D\xD8\x97\xDE"sv, "iö🚗");
  expect_text("\xFE\xFF\0i\0\xF6\xD8\x3D\xDE\x97"sv, "iö🚗");
  expect_text("i\0d\0"sv, "id");
  expect_text("\0i\0d"sv, "id");
  expect_text("\xFF\xFE\x3D\xD8x\0"sv, "\uFFFDx");
}

}  // namespace
}  // namespace ldv::format
