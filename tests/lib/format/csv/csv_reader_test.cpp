#include "format/csv/csv_reader.h"

#include <algorithm>
#include <array>
#include <random>

#include "format/json/json_text.h"
#include "format/limits.h"
#include "tests/support/test.h"

namespace ldv::format {
namespace {

// A line for each record or bad row.
std::string read_in_pieces(std::string_view text, std::size_t piece, bool live) {
  std::string out;
  CsvReader reader({
      .is_header = [](auto cells) { return std::ranges::count(cells, "id", &Field::text) > 0; },
      .on_record =
          [&](const Record& record) {
            for (const Field& field : record.fields) {
              append_json_value(out.append(field.name).append("="), record.value(field));
              out += &field == &record.fields.back() ? '\n' : ' ';
            }
          },
      .on_bad_row = [&](auto line, auto& why) { out += std::to_string(line) + " " + why + "\n"; },
      .live = live,
  });
  for (std::size_t at = 0; at < text.size(); at += piece)
    reader.read(text.substr(at, piece), false);
  reader.read({}, true);
  return out;
}

std::string read_csv(std::string_view text) {
  std::string whole = read_in_pieces(text, text.size(), false);
  for (const std::size_t piece : {1, 2, 7}) {
    EXPECT_EQ(read_in_pieces(text, piece, false), whole);
    EXPECT_EQ(read_in_pieces(text, piece, true), whole);
  }
  return whole;
}

TEST(a_table_reads_the_same_however_it_was_saved) {
  for (const char* text : {
           "id,v\na,1.5\nb,2\n",
           "id,v\r\na,1.5\r\nb,2",
           "id,v\ra,1.5\rb,2\r",
           "id;v\na;1,5\nb;2\n",
           "id\tv\na\t1,5\nb\t2\n",
           "id|v\na|1.5\nb|2\n",
           "sep=:\nid:v\na:1.5\nb:2\n",
           "\"id\",\"v\"\n\"a\",\"1,5\"\n\"b\",\"2\"\n",
           " id , v \n a, \"1.5\" \nb ,2\n",
           "Speeds, by road\nMade today, at noon\n\nid;v\n;\na;1,5\n\nb;2\n;\n",
           "Speeds,\n,\nid,v\na,1.5,\nid,v\nb,2,,\n",
       }) {
    test::set_context(text);
    EXPECT_EQ(read_csv(text), "id=\"a\" v=1.5\nid=\"b\" v=2\n");
  }
}

TEST(an_unknown_header_is_found_by_its_width) {
  EXPECT_EQ(read_in_pieces("Title;;\n7;8;9\n1,5;2;3\n4;5;6,5\n", 1, false),
            "7=1.5 8=2 9=3\n7=4 8=5 9=6.5\n");
}

TEST(quotes_hold_delimiters_quotes_and_lines) {
  EXPECT_EQ(read_csv("id,v\n\"a,\"\"b\"\"\nc\",5\" x\n\"a\" b,1,2\n"),
            R"(id="a,\"b\"\nc" v="5\" x")"
            "\n4 has 3 cells, but the header has 2\n");
}

TEST(an_unclosed_quote_costs_one_row) {
  EXPECT_EQ(read_csv("id,v\r\n\"a,1\r\n\"b\",2\r\n\"c,3\r\nd,4\r\n"),
            "2 has an unclosed quote\nid=\"b\" v=2\n4 has an unclosed quote\nid=\"d\" v=4\n");
}

TEST(cells_have_the_type_that_they_spell) {
  EXPECT_EQ(read_csv("id,a,b,c,d,e\n007,TRUE,,=\"12\",'=1,'tis\n"),
            "id=\"007\" a=true b=null c=\"12\" d=\"=1\" e=\"'tis\"\n");
}

TEST(other_numbers_settle_what_a_separator_means) {
  EXPECT_EQ(read_csv("id,a,b\nx,\"1,234\",\"1,234.5\"\n"), "id=\"x\" a=1234 b=1234.5\n");
  EXPECT_EQ(read_csv("id,a,b\nx,\"1,234\",\"0,5\"\n"), "id=\"x\" a=1.234 b=0.5\n");
  EXPECT_EQ(read_csv("id;a;b\nx;1.234;-1 234,5\n"), "id=\"x\" a=1234 b=-1234.5\n");
  EXPECT_EQ(read_csv("id;a;b\nx;1.234;1,234\n"), "id=\"x\" a=1.234 b=1.234\n");
}

TEST(quoted_lines_read_the_same_however_they_are_cut) {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    std::string text = "id,b\n";
    for (int length = 0; length < 40; ++length) text += "a,\"\"\n "[random() % 6];
    const std::string whole = read_in_pieces(text, text.size(), true);
    for (const std::size_t piece : {1, 3}) EXPECT_EQ(read_in_pieces(text, piece, true), whole);
  }
}

// A row with no line's end never takes the quick way.
TEST(the_quick_way_splits_a_row_as_the_general_one_does) {
  const std::array<std::string_view, 12> parts = {"a",  "sensor-12", "0.25", "=", "'",      " ",
                                                  "\t", ",",         ";",    "é", "\u00A0", "\x01"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const char delimiter = ",;\t"[round % 3];
    std::string line;
    for (auto count = random() % 9; count > 0; --count) line += parts[random() % parts.size()];
    test::set_context(line);
    const std::string ended = line + "\nthe next row";
    CsvRow quick;
    CsvRow general;
    EXPECT(quick.split(ended, delimiter, false) == CsvRow::Outcome::kRow);
    general.split(line, delimiter, true);
    EXPECT_EQ(quick.length(), line.size() + 1);
    EXPECT_EQ(std::ssize(quick.cells()), std::ranges::count(line, delimiter) + 1);
    EXPECT(std::ranges::equal(quick.cells(), general.cells(), [](const Field& a, const Field& b) {
      return a.text == b.text && a.kind == b.kind;
    }));
  }
}

TEST(a_row_that_is_too_long_is_skipped) {
  const std::string rows(100'000, '\n');
  const std::string text = "id,v\n" + rows + std::string(kMaxLineBytes, 'x') + ",1\nb,2\n";
  for (const std::size_t piece : {std::size_t{4096}, text.size()}) {
    EXPECT_EQ(read_in_pieces(text, piece, false),
              "100002 is longer than 4 MiB, or has an unclosed quote\nid=\"b\" v=2\n");
  }
  EXPECT_ERROR(read_in_pieces(std::string(2 * kMaxLineBytes, 'x'), 4096, true), "4 MiB");
}

}  // namespace
}  // namespace ldv::format
