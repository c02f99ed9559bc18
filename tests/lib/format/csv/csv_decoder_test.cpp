#include "tests/lib/format/parsed.h"
#include "tests/support/test.h"

namespace ldv::format {
namespace {

// The days of January 1970 on which the rows fall.
std::string days(const std::string& dates, const ParseOptions& options = {}, bool live = false) {
  std::string out;
  for (const ReadingBatch& batch : parse("time,source\n" + dates, options, live).readings) {
    for (const Time time : batch.times) out += std::to_string(time / kSecond / 86'400 + 1) + " ";
  }
  return out;
}

TEST(a_long_table_has_a_reading_in_each_row) {
  EXPECT_EQ(read("Source,Time (s),Value,note\n007,1,0.5,x\n1.50,2,,\nc,,N/A,02\nd,4,open,\n"),
            "007 @1 =0.5 Time (s):1 note:\"x\"\n1.50 @2 =null Time (s):2 note:null\n"
            "c =null Time (s):null note:\"02\"\nd @4 Time (s):4 note:null value:\"open\"\n");
  EXPECT_EQ(read("Source:;Road authority\n\nsource;time;value\na;1,5;2,5\nb;2;3\n"),
            "a @1.5 =2.5\nb @2 =3\n");
}

TEST(what_stands_below_a_table_is_no_reading) {
  const Parsed totalled = parse("source,time,value\ntotal,1,2\nGrand Total,,2\n");
  EXPECT_EQ(totalled.text(), "total @1 =2\n");
  EXPECT(totalled.warnings.find("line 3 is a row of totals") != std::string::npos);
  EXPECT_EQ(read("source,time,value\nmax,1,2\nmax Total,,2\nAverage:,,2\nb,,3\n"),
            "max @1 =2\nb =3\n");
  EXPECT_EQ(read("date,time,a\n1970-01-01,0:01,2\nMean,,2\n", {.layout = Layout::kWide}),
            "a @60 =2 date:\"1970-01-01\"\n");
  EXPECT_EQ(read("```csv\na,b\n1,2\n```\n", {.layout = Layout::kWide, .interval = 1}),
            "a @0 =1\nb @0 =2\n");
}

TEST(a_wide_table_has_a_source_in_each_column) {
  const ParseOptions wide{.layout = Layout::kWide, .interval = 300};
  EXPECT_EQ(read("007,8\n1,2\n\n,4\n1,2,3\n5,6\n", wide),
            "007 @0 =1\n8 @0 =2\n007 @300 =null\n8 @300 =4\n007 @900 =5\n8 @900 =6\n");
  EXPECT_EQ(read("a,time,b\n1,7,2\n", wide), "a @7 =1\nb @7 =2\n");
  EXPECT_EQ(read(",a,b\n1970-01-01 00:01,1,2\n", wide), "a @60 =1\nb @60 =2\n");
  EXPECT_ERROR(read("a,b\n1,2\n"),
               "its fields are a, b. Set source-field to one of them, or layout=wide");
  EXPECT_ERROR(read("a,b\n1,2\n", {.layout = Layout::kWide, .source_field = "a"}), "unset");
}

TEST(a_row_that_has_lost_its_value_is_bad) {
  const Parsed parsed = parse("source,value,note\na,1\nTotal\nb,2,x\n");
  EXPECT_EQ(parsed.text(), "a =1 note:null\nb =2 note:\"x\"\n");
  EXPECT(parsed.warnings.starts_with("line 3 ends before its column \"value\""));
}

TEST(a_date_and_a_time_of_day_may_have_a_column_each) {
  EXPECT_EQ(read("source,date,time\na,1970-01-02,1:00\n"), "a @90000 date:\"1970-01-02\"\n");
  EXPECT_EQ(read("source,date\na,46023.5\n"), "a @1767268800 date:46023.5\n");
}

TEST(a_source_may_be_named_like_a_total) {
  EXPECT_EQ(read("source,time,value\nI-95 Median,,1\nMax,,2\nTotal,,3\n"),
            "I-95 Median =1\nMax =2\n");
  EXPECT_EQ(read("source,time,value\na,1,2\nTotal a,,2\nAverage speed,,2\n"), "a @1 =2\n");
}

TEST(a_date_may_have_a_row_of_its_own) {
  EXPECT_EQ(read("date,time,source,value\n1970-01-01,0:01,a,1\n1970-01-02,,,\n,0:01,a,2\n"),
            "a @60 =1 date:\"1970-01-01\"\na @86460 =2 date:null\n");
}

TEST(a_duration_beside_a_whole_time_is_no_time_of_day) {
  EXPECT(read("Stamp,Wait,a\n1970-01-01 08:00,1:30,5\n", {.layout = Layout::kWide})
             .find("a @28800 =5") != std::string::npos);
}

TEST(a_date_holds_until_the_next) {
  for (const std::string header : {"Date;Time;a\n", "Date;Hour;a\n", "Datum;Uhrzeit;a\n"}) {
    const std::string text =
        read(header + "1970-01-02;0:00;1\n;0:01;2\n1970-01-03;0:00;3\n;0:01;4\n",
             {.layout = Layout::kWide});
    for (const char* reading : {"a @86400 =1", "a @86460 =2", "a @172800 =3", "a @172860 =4"}) {
      EXPECT(text.find(reading) != std::string::npos);
    }
  }
}

TEST(a_field_may_be_named_without_its_unit) {
  EXPECT_EQ(read("source,Speed (mph)\na,1\n", {.value_field = "speed"}), "a =1 Speed (mph):1\n");
  EXPECT_EQ(read("source,v (km/h),v\na,1,2\n", {.value_field = "v"}), "a =2 v:2 v (km/h):1\n");
}

TEST(a_table_that_is_mostly_misread_says_so) {
  std::string table = "sensor,value\na,1\n";
  for (int row = 0; row < 12; ++row) table += ",2\n";
  EXPECT(parse(table).warnings.find("most of the input was skipped: 12 records") !=
         std::string::npos);
  EXPECT(parse(table, {.layout = Layout::kWide}).warnings.find("leave layout unset") !=
         std::string::npos);
}

TEST(a_later_date_settles_the_order_of_day_and_month) {
  EXPECT_EQ(days("02/01/1970,a\n03/01/1970,a\n13/01/1970,a\n01/02/1970,a\n"), "2 3 13 32 ");
  EXPECT_EQ(days("01/02/1970,a\n01/13/1970,a\n02/01/1970,a\n"), "2 13 32 ");
  const Parsed mixed = parse("time,source\n13/01/1970,a\n01/14/1970,a\n");
  EXPECT(mixed.warnings.starts_with("line 3 has its day and month in the other order"));
}

TEST(an_order_that_nothing_settles_is_guessed_with_a_warning) {
  EXPECT_EQ(days("02/01/1970,a\n03/01/1970,a\n"), "2 3 ");
  EXPECT_EQ(days("01/02/1970,a\n01/03/1970,a\n"), "2 3 ");
  EXPECT_EQ(days("01/01/1970,a\n02/01/1970,a\n", {}, true), "1 2 ");
  EXPECT_EQ(days("02/01/1970 12:00,a\n", {.timezone = "Europe/Paris"}), "2 ");
  const std::string table = "time,source\n02/01/1970,a\n";
  EXPECT(parse(table).warnings.find("date-order=day-first") != std::string::npos);
  const Parsed told = parse(table, {.date_order = DateOrder::kDayFirst});
  EXPECT_EQ(told.text() + told.warnings, "a @86400\n");
}

TEST(sorting_keeps_the_order_within_an_instant) {
  EXPECT_EQ(read("source,time\nb,2\nc,\na,2\nd,1\n", {.sort = true}), "d @1\nb @2\nc\na @2\n");
}

TEST(a_live_table_does_not_wait_for_more_rows) {
  Tally tally;
  std::size_t count = 0;
  Parser parser({}, true, tally, {[&](const ReadingBatch& batch) { count += batch.size(); }});
  parser.read("source,value\na,1\n");
  EXPECT_EQ(count, 1U);
}

TEST(columns_may_be_given_by_number) {
  const ParseOptions numbered{.source_field = "2", .value_field = "3"};
  EXPECT_EQ(read("Counts\n,a,1,,\nx,b,2,y,z\n", numbered),
            "a =1 column1:null column2:\"a\" column3:1 column4:null column5:null\n"
            "b =2 column1:\"x\" column2:\"b\" column3:2 column4:\"y\" column5:\"z\"\n");
  EXPECT_EQ(read("p,q,r\nx,a,1\n", numbered), "a =1 p:\"x\" q:\"a\" r:1\n");
  EXPECT_EQ(read("0,1,2,3\nw,x,a,1\n", numbered), "a =1 0:\"w\" 1:\"x\" 2:\"a\" 3:1\n");
  EXPECT_ERROR(read("a,1\nb,2\n"), "If it has no header, give the columns' numbers");
  EXPECT_ERROR(read("1970-01-01 00:01,1,2\n1970-01-01 00:02,3,4\n", {.layout = Layout::kWide}),
               "has no header");
}

TEST(a_peak_hour_is_no_time_and_a_date_needs_no_time_of_day) {
  const std::string rows = "\na,1970-01-02,1,17:30\na,1970-01-03,3,\n";
  const std::string peaks = parse("source,date,value,peak_hour" + rows).text();
  EXPECT(peaks.starts_with("a @86400 =1"));
  EXPECT(peaks.find("a @172800 =3") != std::string::npos);
  const std::string hours = read("source,date,value,hour" + rows);
  EXPECT(hours.starts_with("a @149400 =1"));
  EXPECT(hours.find("a @172800 =3") != std::string::npos);
}

TEST(a_time_of_day_beside_a_date_is_used_or_warned_of) {
  EXPECT(read("source,date,Hour\na,1970-01-02,1:00\n").starts_with("a @90000 "));
  const Parsed parsed = parse("source,date,wait\na,1970-01-02,1:00\n");
  EXPECT(parsed.text().starts_with("a @86400 "));
  EXPECT(parsed.warnings.find("a time of day in \"wait\"") != std::string::npos);
}

}  // namespace
}  // namespace ldv::format
