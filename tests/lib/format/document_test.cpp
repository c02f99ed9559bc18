#include "format/document.h"

#include <fstream>

#include "format/json/json_document.h"
#include "format/xml/xml_document.h"
#include "tests/support/test.h"

namespace ldv::format {
namespace {

// The records that have a field `v`, each ended by a bar.
std::string records(std::string_view text) {
  std::string out;
  find_records(
      text.starts_with('<') ? read_xml(text) : read_json(text),
      [](const Field& field, std::string_view) { return field.name == "v" ? 1U : 0U; },
      [&](const Record& record) {
        for (const Field& field : record.fields) {
          out.append(field.name).append("=").append(field.text).append(" ");
        }
        out.back() = '|';
      });
  return out;
}

TEST(json_is_flattened_and_numbers_keep_their_spelling) {
  EXPECT_EQ(records(R"([{"v":1.50,"at":{"xy":[1e3,2]},"s":"\u00f6","n":NaN,"e":[]}])"),
            "v=1.50 at.xy.0=1e3 at.xy.1=2 s=ö n=|");
}

TEST(the_list_that_weighs_most_holds_the_records) {
  EXPECT_EQ(records(R"({"fields":[{"a":1},{"a":2},{"a":3}],"rows":[{"v":1},{"v":2}],"at":9})"),
            "v=1 at=9|v=2 at=9|");
  EXPECT_EQ(records(R"({"data":{"v":1,"tags":[{"a":1},{"a":2}]}})"), "v=1 tags.0.a=1 tags.1.a=2|");
  EXPECT_EQ(records(R"({"n":2,"rows":[{"a":1},{"a":2}]})"), "a=1 n=2|a=2 n=2|");
  EXPECT_EQ(records("[]"), "");
}

TEST(records_inherit_from_what_encloses_them) {
  EXPECT_EQ(records(R"([{"id":1,"at":{"x":5},"lanes":[{"id":2,"v":3},{"v":4}]}])"),
            "id=2 v=3 parent.id=1 at.x=5|v=4 id=1 at.x=5|");
}

TEST(like_lists_and_maps_are_gathered) {
  EXPECT_EQ(records(R"({"n":{"a":[{"v":1}],"b":[{"v":2}]},"s":{"c":[{"v":3}]}})"), "v=1|v=2|v=3|");
  EXPECT_EQ(records(R"({"a":{"v":1},"b":{"v":2}})"), "v=1 key=a|v=2 key=b|");
}

TEST(xml_attributes_and_elements_are_alike) {
  EXPECT_EQ(records("<all xmlns:x='u'><r id='a'><x:v unit='m'> 1 </x:v><t>p</t><t>q</t></r>"
                    "<r id='b'><v><![CDATA[<2>]]>&amp;</v></r></all>"),
            "id=a v=1 v.unit=m t=p t.1=q|id=b v=<2>&|");
  EXPECT_EQ(records("<all><r id='a'><v>1</v></r></all>"), "id=a v=1|");
  EXPECT_EQ(records("<kml><Placemark><ExtendedData><Data name='v'><value>1</value></Data>"
                    "<Data name='w'><value>2</value></Data></ExtendedData></Placemark></kml>"),
            "ExtendedData.v=1 ExtendedData.w=2|");
}

TEST(broken_documents_are_refused) {
  for (const char* text :
       {"", "7", "{", "[[1]", "[1}", "[1,]", R"({"a":})", R"({"a":1,})", "[01]", "[1] 2", "[1]]",
        R"(["\x"])", "[tru]", R"({"a" 1})", "[1 2]", "][", "[][ ]"}) {
    test::set_context(text);
    EXPECT_ERROR(read_json(text), "is not valid JSON");
  }
  EXPECT_ERROR(read_json("[\n1,\n2,\nx]"), "near its line 4");
  EXPECT_ERROR(read_xml("<a>\n<b></a>"), "at its line 2");
  EXPECT_ERROR(read_xml(""), "not well-formed");
}

TEST(deep_nesting_is_refused) {
  EXPECT_ERROR(read_json(std::string(100'000, '[') + std::string(100'000, ']')), "64 levels");
  std::string xml;
  for (int i = 0; i < 1000; ++i) xml += "<a>";
  EXPECT_ERROR(read_xml(xml), "64 levels");
}

TEST(only_real_attributes_count_towards_the_limit) {
  std::string pairs;
  for (int i = 0; i < 5000; ++i) pairs += " a" + std::to_string(i) + "='>'";
  EXPECT_ERROR(read_xml("<a" + pairs + "/>"), "4096 attributes");
  const std::string tag = "<b" + pairs + "/>";
  EXPECT_EQ(read_xml("<a><!--" + tag + "--><![CDATA[" + tag + "]]></a>").text, tag);
  EXPECT_EQ(read_xml("<a b=\"" + pairs + "\">" + pairs + "</a>").children.size(), 1U);
}

TEST(entities_are_never_expanded) {
  const auto file = test::scratch_folder() / "private.txt";
  std::ofstream(file) << "private";
  EXPECT_ERROR(read_xml("<!DOCTYPE a [<!ENTITY e SYSTEM '" + file.string() + "'>]><a>&e;</a>"),
               "declares entities");
  EXPECT_ERROR(read_xml("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>"), "declares entities");
  EXPECT_EQ(records("<!DOCTYPE a SYSTEM '" + file.string() + "'><a><v>1</v></a>"), "v=1|");
}

TEST(a_schema_names_what_does_not_fit) {
  const auto file = test::scratch_folder() / "v.xsd";
  std::ofstream(file) << "<schema xmlns='http://www.w3.org/2001/XMLSchema'>"
                         "<element name='v' type='double'/></schema>";
  const XmlSchema schema(file);
  EXPECT_EQ(read_xml("<v>1</v>", &schema).text, "1");
  EXPECT_ERROR(read_xml("<v>fast</v>", &schema), "'fast' is not a valid value");
  EXPECT_ERROR(XmlSchema("missing.xsd"), "missing.xsd");
}

}  // namespace
}  // namespace ldv::format
