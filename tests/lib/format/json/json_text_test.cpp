#include "format/json/json_text.h"

#include <limits>

#include "tests/support/test.h"

namespace ldv::format {
namespace {

std::string json(const Value& value) {
  std::string out;
  append_json_value(out, value);
  return out;
}

TEST(text_is_escaped) {
  EXPECT_EQ(json("a\"b\\c\n\x1b\x7f"), R"("a\"b\\c\n\u001b\u007f")");
  EXPECT_EQ(json("Töölö 東 🚗"), "\"Töölö 東 🚗\"");
}

TEST(bytes_that_are_not_utf8_are_replaced) {
  EXPECT_EQ(json("T\xF6l"), "\"T\uFFFDl\"");
  EXPECT_EQ(json("\xED\xA0\x80"), "\"\uFFFD\uFFFD\uFFFD\"");
  EXPECT_EQ(json("\xE6\x9D"), "\"\uFFFD\uFFFD\"");
}

TEST(what_json_cannot_spell_is_null) {
  EXPECT_EQ(json(std::numeric_limits<double>::infinity()), "null");
  EXPECT_EQ(json(Null()), "null");
  EXPECT_EQ(json(true), "true");
}

}  // namespace
}  // namespace ldv::format
