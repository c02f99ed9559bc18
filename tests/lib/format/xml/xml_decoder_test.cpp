#include <fstream>

#include "tests/lib/format/parsed.h"
#include "tests/support/test.h"

namespace ldv::format {
namespace {

std::string rss(const std::string& items) {
  return "<?xml version='1.0'?><rss><channel><title>News</title>" + items + "</channel></rss>";
}

std::string item(const std::string& guid, int minute) {
  return "<item><guid>" + guid + "</guid><pubDate>Thu, 01 Jan 1970 00:0" + std::to_string(minute) +
         ":00 GMT</pubDate></item>";
}

TEST(a_document_holds_a_list_of_readings) {
  EXPECT_EQ(read("<?xml version='1.0' encoding='ISO-8859-1'?>\n<!-- <all> -->\n<all time='5'>\n"
                 "<r source='\xE9' value='1'/>\n<r source='b>'>2</r>\n</all>\n<!-- end -->\n"),
            "é @5 =1\nb> @5 =2\n");
}

std::string declaring(const std::string& encoding, const std::string& source) {
  return "<?xml version='1.0' encoding='" + encoding + "'?>\n<r source='" + source + "'>1</r>\n";
}

TEST(each_document_is_in_the_encoding_that_it_declares) {
  EXPECT_EQ(read(declaring("windows-1251", "\xCC\xEE\xF1\xF2") +
                 declaring("ISO-8859-2", "\xA3\xF3\x64\xBC") +
                 declaring("Shift_JIS", "\x93\x8C\x8B\x9E~")),
            "Мост =1\nŁódź =1\n東京~ =1\n");
  EXPECT_ERROR(read(declaring("klingon", "\xE9")), "there is no encoding \"klingon\"");
  EXPECT_ERROR(read(declaring("Shift_JIS", "\x93")), "is not Shift_JIS at its line 2");
}

TEST(a_false_declaration_is_overlooked_or_overruled) {
  for (const char* encoding : {"UTF-16", "ISO-8859-1", "windows-1251", "klingon"}) {
    EXPECT_EQ(read(declaring(encoding, "Töölö")), "Töölö =1\n");
  }
  for (const char* encoding : {"UTF-8", "utf-16", "ISO-8859-1", "us-ascii"}) {
    EXPECT_EQ(read(declaring(encoding, "\xE9\x80")), "é€ =1\n");
  }
  EXPECT_EQ(read(declaring("ISO-8859-2", "\xCC\xEE\xF1\xF2"), {.encoding = "cp1251"}), "Мост =1\n");
}

TEST(messages_follow_each_other_and_a_bad_one_costs_only_itself) {
  const std::string good = "<r><source>a</source><value><![CDATA[1]]></value></r>\n";
  const Parsed parsed =
      parse(good + "<r><source>b</r>\n" + good + "<r><source>c</sou\n" + good + "<r source='d'/>");
  EXPECT_EQ(parsed.text(), "a =1\na =1\na =1\nd\n");
  EXPECT(parsed.warnings.starts_with("the document at line 2 is not well-formed"));
  EXPECT_EQ(parsed.counts.at("bad-line"), 2U);
}

TEST(a_message_that_does_not_fit_the_schema_is_skipped) {
  const ParseOptions options{.schema = test::scratch_folder() / "r.xsd"};
  std::ofstream(options.schema) << "<schema xmlns='http://www.w3.org/2001/XMLSchema'>"
                                   "<element name='r'><complexType><attribute name='source'/>"
                                   "<attribute name='value' type='double'/>"
                                   "</complexType></element></schema>";
  EXPECT_EQ(read("<r source='a' value='x'/><r source='b' value='1'/>", options), "b =1\n");
  EXPECT_ERROR(read("<r source='a' value='x'/>", options), "does not fit the schema");
}

TEST(a_feed_is_one_source_and_its_items_come_oldest_first) {
  EXPECT_EQ(read(rss(item("b", 2) + item("a", 1)), {.time_field = "pubDate"}),
            "News @60 guid:\"a\" pubDate:\"Thu, 01 Jan 1970 00:01:00 GMT\"\n"
            "News @120 guid:\"b\" pubDate:\"Thu, 01 Jan 1970 00:02:00 GMT\"\n");
  EXPECT_EQ(read("<feed xmlns='http://www.w3.org/2005/Atom'><title>Log</title><entry><id>1</id>"
                 "<link href='u'/><updated>1970-01-01T00:01:00Z</updated></entry></feed>"),
            "Log @60 id:1 link:\"u\" link.href:\"u\" updated:\"1970-01-01T00:01:00Z\"\n");
  EXPECT_EQ(read(rss("")), "");
}

TEST(an_item_of_an_earlier_document_is_not_repeated) {
  Tally tally;
  Parsed parsed;
  Parser parser({.source_field = "guid", .time_field = "pubDate"}, false, tally,
                {[&](ReadingBatch batch) { parsed.readings.push_back(std::move(batch)); }});
  parser.read_document(rss(item("a", 1)));
  EXPECT_ERROR(parser.read_document("<rss><chan"), "not well-formed");
  parser.read_document(rss(item("a", 1)));
  parser.read_document(rss(item("b", 2) + item("a", 1)));
  EXPECT_EQ(parsed.readings.size(), 2U);
  EXPECT_EQ(parsed.readings[1].size(), 1U);
  EXPECT_EQ(parsed.readings[1][0].source, "b");
}

}  // namespace
}  // namespace ldv::format
