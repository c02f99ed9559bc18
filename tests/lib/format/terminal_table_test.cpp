#include "format/terminal_table.h"

#include "tests/support/test.h"

namespace ldv::format {
namespace {

using Lines = std::vector<std::string>;

TEST(columns_line_up_and_the_table_fits_the_terminal) {
  const std::vector<Row> rows = {
      {SharedText("Töölö"), 0.75, 0, AttributesBuilder().add("name", "North").build()},
      {SharedText("b"), 0.1},
      {SharedText("c"), 0}};
  EXPECT_EQ(table_lines(90 * kSecond, rows, AttributeChoice("name"), 5),
            Lines{"At 90.0 s: 3 rows", "#  source  value                        name",
                  "1  Töölö   0.750  ###############.....  North",
                  "2  b       0.100  ##..................", "and 1 more"});
}

TEST(names_cannot_send_control_codes) {
  const std::vector<Row> rows = {{SharedText("a\x1b[2J\n\u009bb"), 61.5}};
  EXPECT_EQ(table_lines(0, rows, {}, 24).at(2), "1  a?[2J??b  61.500");
}

}  // namespace
}  // namespace ldv::format
