#include "view/readings.h"

#include "tests/support/test.h"

namespace ldv {
namespace {

TEST(attributes_keep_their_order_and_types) {
  const std::string long_text(20'000, 'x');
  AttributesBuilder builder;
  builder.add("n", 1.5).add("t", long_text).add("", true).add("f", false).add("z", Null());
  const Attributes attributes = builder.build();

  std::string names;
  for (const auto& [name, value] : attributes.view()) names += std::string(name) + ",";
  EXPECT_EQ(names, "n,t,,f,z,");
  EXPECT(attributes.view().find("n") == Value(1.5));
  EXPECT(attributes.view().find("t") == Value(long_text));
  EXPECT(attributes.view().find("f") == Value(false));
  EXPECT(attributes.view().find("z") == Value(Null()));
  EXPECT(!attributes.view().find("missing"));
}

TEST(add_missing_leaves_existing_attributes) {
  AttributesBuilder first;
  AttributesBuilder second;
  first.add("a", 1.0).add_missing(second.add("a", 2.0).add("b", "text").view());
  EXPECT(first.view() == AttributesBuilder().add("a", 1.0).add("b", "text").view());
}

TEST(add_missing_does_so_for_many_attributes) {
  AttributesBuilder first;
  AttributesBuilder second;
  AttributesBuilder wanted;
  for (int i = 0; i < 200; ++i) {
    if (i < 100) first.add(std::to_string(i), 1.0);
    second.add(std::to_string(i), 2.0);
    wanted.add(std::to_string(i), i < 100 ? 1.0 : 2.0);
  }
  EXPECT(first.add_missing(second.view()).view() == wanted.view());
}

TEST(a_batch_gives_back_what_was_added) {
  AttributesBuilder city;
  city.add("city", "Seattle");
  ReadingsBuilder builder;
  builder.add({.source = "007", .value = 1});
  builder.add({.source = "b", .seq = 4, .time = kSecond, .attributes = city.view()});
  builder.add({.source = "007", .value = kNullValue});
  const ReadingBatch batch = builder.take();

  EXPECT_EQ(batch.size(), 3U);
  EXPECT_EQ(batch.sources[0], batch.sources[2]);
  EXPECT(batch[0].field("source") == Value("007"));
  EXPECT(batch[0].seq == kNoSeq && batch[0].attributes.empty());
  EXPECT(batch[1].field("seq") == Value(4.0) && batch[1].field("time") == Value(1.0));
  EXPECT(batch[1].field("city") == Value("Seattle") && is_absent(batch[1].value));
  EXPECT(is_null(batch[2].value) && batch[2].seq == kNoSeq && batch[2].attributes.empty());
}

// The size of the table after `count` readings from `population` sources that take turns.
SourceId table_size(int count, int population) {
  ReadingsBuilder builder;
  for (int i = 0; i < count; ++i) {
    builder.add({.source = std::to_string(i % population)});
    if (builder.full()) builder.take();
  }
  return builder.names()->size();
}

TEST(names_that_never_return_are_forgotten) { EXPECT(table_size(500'000, 500'000) < 50'000); }

TEST(names_that_return_are_kept) { EXPECT_EQ(table_size(600'000, 100'000), 100'000U); }

TEST(numbers_and_times_are_written_plainly) {
  EXPECT_EQ(to_text(100000.0), "100000");
  EXPECT_EQ(to_text(0.1), "0.1");
  EXPECT_EQ(to_text(-0.0), "0");
  for (const char* text : {"0", "1767225600.5", "-0.000001", "10.00002"}) {
    std::string written;
    append_seconds(written, from_seconds(*parse_number(text)));
    EXPECT_EQ(written, text);
  }
  for (const char* text : {"", "1x", "nan", "inf", "+-1", "1e999"}) EXPECT(!parse_number(text));
}

}  // namespace
}  // namespace ldv
