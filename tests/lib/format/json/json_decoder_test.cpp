#include <random>

#include "core/error.h"
#include "format/formats.h"
#include "format/limits.h"
#include "tests/lib/format/parsed.h"
#include "tests/support/test.h"

namespace ldv::format {
namespace {

TEST(a_source_is_taken_as_written) {
  EXPECT_EQ(read(R"({"source":"007"} {"source":1.50} {"source":12345678901234567890123})"),
            "007\n1.50\n12345678901234567890123\n");
}

TEST(a_value_is_a_number_an_error_report_or_absent) {
  EXPECT_EQ(read(R"({"source":"a","value":"0.5"} {"source":"a","value":null} {"source":"a"}
                    {"source":"a","value":1e999} {"source":"a","value":NaN}
                    {"source":"a","value":"open"} {"source":"a","value":true})"),
            "a =0.5\na =null\na\na =null\na =null\na value:\"open\"\na value:true\n");
}

TEST(other_fields_are_flat_attributes) {
  EXPECT_EQ(read(R"({"source":"a","seq":3,"time":1.5,"at":{"value":1,"xy":[2,3]},"n":1,"n":"4"})"),
            "a #3 @1.5 at.value:1 at.xy.0:2 at.xy.1:3 n:\"4\"\n");
}

TEST(usual_names_are_found_in_any_case) {
  EXPECT_EQ(read(R"({"ID":1,"Sensor_ID":"a","TimeStamp":5,"VALUE":2,"Topic":"t"})"),
            "a @5 =2 ID:1 Sensor_ID:\"a\" TimeStamp:5 topic:\"t\"\n");
  EXPECT_EQ(read(R"({"id":"a","updated":"lately"})"), "a id:\"a\" updated:\"lately\"\n");
}

TEST(a_mapped_field_also_stays) {
  const ParseOptions options{.source_field = "at.name", .value_field = "mph", .time_field = "T"};
  EXPECT_EQ(read(R"({"at":{"name":"a"},"mph":3,"T":4,"source":"hidden","value":9})", options),
            "a @4 =3 T:4 at.name:\"a\" mph:3\n");
  EXPECT_ERROR(read(R"({"id":"a","kmh":3})", {.value_field = "mph"}),
               "has no field \"mph\"; its fields are id, kmh. Set value-field");
}

TEST(no_source_is_an_error_that_lists_the_fields) {
  EXPECT_ERROR(read("{\"speed\":1,\"flow\":2}\n"),
               "line 1 has no source; its fields are speed, flow. Set source-field");
  EXPECT_ERROR(read("[{\"speed\":1,\"flow\":2}]"), "its fields are speed, flow");
  EXPECT_ERROR(read(""), "empty");
  EXPECT_ERROR(read("{oops}\n"), "line 1 is not valid JSON");
}

TEST(a_bad_line_costs_only_itself) {
  for (const std::string bad : {"oops", R"({"source":"x","value":)", R"({"source":"x)", "{", "[",
                                R"({"source":"x",})", R"({"value":1})", R"({"source":null})", "17",
                                R"({"source":"x","time":"soon"})", R"({"source":"x","seq":1.5})"}) {
    test::set_context(bad);
    const std::string good = "{\"source\":\"a\"}\r\n";
    std::string lines = bad + "\n";
    lines.append(good).append(good).append(good);
    const Parsed later = parse(std::string(good).append("\n").append(lines));
    EXPECT_EQ(later.text(), "a\na\na\na\n");
    EXPECT(later.warnings.starts_with("line 3 "));
    const Parsed first = parse(lines);
    EXPECT_EQ(first.text(), "a\na\na\n");
    EXPECT(first.warnings.starts_with("line 1 "));
  }
}

TEST(documents_hold_their_readings_anywhere) {
  EXPECT_EQ(read("[\n{\"source\":\"a\",\"value\":1},\n{\"source\":\"b\",\"value\":2}\n]\n"
                 "{\n  \"source\": \"c\"\n}\n"),
            "a =1\nb =2\nc\n");
  EXPECT_EQ(read(R"({"source":"feed","time":9,"data":{"rows":[{"id":"a","value":1}]}})"),
            "a @9 =1 id:\"a\"\n");
  EXPECT_EQ(read(R"([{"source":"a","history":[{"time":1,"value":2},{"time":2,"value":3}]}])"),
            "a @1 =2\na @2 =3\n");
  EXPECT_EQ(read(R"({"features":[{"properties":{"id":"a","mph":1}}]})", {.value_field = "mph"}),
            "a =1 properties.id:\"a\" properties.mph:1\n");
  EXPECT_EQ(read(R"({"a":{"value":1},"b":{"value":2}})", {.source_field = "key"}),
            "a =1 key:\"a\"\nb =2 key:\"b\"\n");
  EXPECT_ERROR(read("[\n {\"id\":1},\n {\"id\":2},\n {\"id\":3},\n {\"id\""),
               "breaks off at line 5");
}

TEST(limits_refuse_a_line_and_not_the_stream) {
  std::string wide = R"({"source":"x")";
  for (std::size_t i = 0; i <= kMaxAttributes; ++i) wide += ",\"a" + std::to_string(i) + "\":1";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {wide + "}", "1024 attributes"},
      {R"({"source":")" + std::string(kMaxNameBytes + 1, 'x') + "\"}", "1024 bytes"},
      {R"({"source":"x","a":)" + std::string(100'000, '['), "64 levels"},
      {R"({"source":"x","a":")" + std::string(kMaxLineBytes, 'x') + "\"}", "4 MiB"},
  };
  for (const auto& [line, limit] : cases) {
    const Parsed parsed =
        parse_in_pieces("{\"source\":\"a\"}\n" + line + "\n{\"source\":\"b\"}\n", 4096);
    EXPECT_EQ(parsed.text(), "a\nb\n");
    EXPECT(parsed.warnings.find(limit) != std::string::npos);
    EXPECT_EQ(parsed.counts.at("over-limit"), 1U);
  }
}

TEST(a_live_stream_of_nothing_good_is_an_error_before_it_ends) {
  Tally tally;
  Parser parser({}, true, tally, {});
  std::string lines;
  for (int i = 0; i < 1000; ++i) lines += "{\"speed\":1}\n";
  EXPECT_ERROR(parser.read(lines), "has no source");
}

// A parser that has seen no line has no shape to take the quick way with.
TEST(a_known_shape_reads_as_the_full_parser_would) {
  const std::vector<std::string> values = {
      "1",           "-0.25", "1e3",    "1E+2",  "0.1234567890123456789",
      "01",          "1.",    "-",      ".5",    "true",
      "tru",         "null",  "\"\"",   "\"7\"", R"("a\"b")",
      R"("\u00e9")", "\"é\"", "\"\t\"", "[]",    "{\"k\":2}"};
  const ParseOptions options{.format = format_named("json")};
  std::mt19937 random(1);
  const auto any = [&] { return values[random() % values.size()]; };
  std::string lines;
  std::string wanted;
  for (int i = 0; i < 3000; ++i) {
    const std::string line = "{\"source\": " + any() + R"(,"value":)" + any() +
                             R"(,"a long nested name":{"x":[)" + any() + "]}}\n";
    lines += line;
    try {
      wanted += parse_in_pieces(line, line.size(), options).text();
    } catch (const Error&) {
      continue;
    }
  }
  EXPECT(wanted.size() > 10'000);
  EXPECT_EQ(read(lines, options), wanted);
}

TEST(text_that_may_be_two_numbers_is_warned_of_but_a_state_is_not) {
  const Parsed parsed = parse(R"([{"source":"a","value":"open"},{"source":"b","value":"1,234"}])");
  EXPECT_EQ(parsed.text(), "a value:\"open\"\nb value:\"1,234\"\n");
  EXPECT(parsed.warnings.find("has the value \"1,234\"") != std::string::npos);
}

}  // namespace
}  // namespace ldv::format
