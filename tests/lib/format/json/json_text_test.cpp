#include "format/json/json_text.h"

#include <limits>

#include "format/json/json_writer.h"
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

TEST(objects_and_arrays_nest) {
  Json object = Json::object().add("a\"", "b").add("yes", true).add("none", Json::array());
  object.add("list", Json::array().add(std::int64_t{9'007'199'254'740'993}).add(0.5).add(Null()));
  EXPECT_EQ(object.text(),
            R"({"a\"":"b","yes":true,"none":[],"list":[9007199254740993,0.5,null]})");
}

}  // namespace
}  // namespace ldv::format
