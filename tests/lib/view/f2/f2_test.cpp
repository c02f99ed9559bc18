#include "view/f2/f2.h"

#include "tests/lib/view/random_view.h"
#include "tests/support/test.h"

namespace ldv::test {
namespace {

const std::vector<std::string> kOperators = {
    "all", "top:3",     "top:20%",    "top:100%", "bottom:2", "bottom:34%", "top:50", "max",
    "min", "above:0.5", "below:0.25", "average",  "sum",      "count",      "fuse"};

F2::Spec spec_of(const std::string& op, bool by_city = false, double hysteresis = 0) {
  return {make_f2_operator(op, hysteresis), by_city ? "city" : ""};
}

TEST(every_operator_equals_its_plain_twin) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const RandomView input(dice, seed % 3 == 0);
    const bool by_city = dice.one_in(2);
    const double hysteresis = dice.pick({0.0, 0.125, 0.3});
    for (const std::string& op : kOperators) {
      set_context("seed " + show(seed) + ", " + op);
      F2 f2(spec_of(op, by_city, hysteresis));
      ViewLog log;
      for (const ViewBatch& batch : input.stream) {
        log.add(*f2.process(batch));
        log.add(f2.key());
      }
      PlainView before;
      log.expect(input.times, [&](Time time) {
        return before = plain_f2(op, input.log.at(time), by_city, hysteresis, before);
      });
    }
  }
}

// Most of these steps stay within a row's bound, so the heaps are deep and full of stale nodes.
TEST(a_ranking_of_rows_that_wander_equals_its_plain_twin) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const std::string op = dice.pick({"top:20%", "bottom:7"});
    const double hysteresis = dice.pick({0.0, 0.0, 2.0});
    set_context("seed " + show(seed) + ", " + op);
    std::vector<double> values(60);
    ViewWriter writer;
    F2 f2(spec_of(op, false, hysteresis));
    ViewLog input;
    ViewLog output;
    PlainView wanted;
    for (Time now = 0; now < 150; ++now) {
      for (int changes = 1 + dice.below(20); changes > 0; --changes) {
        const int row = dice.below(std::ssize(values));
        writer.set({SharedText(show(row)), values[row] += dice.below(5) - 2, now});
      }
      writer.close_instant(now);
      const ViewBatch batch = writer.take();
      input.add(batch);
      output.add(*f2.process(batch));
      wanted = plain_f2(op, input.latest(), false, hysteresis, wanted);
      expect_same(output.latest(), wanted, now);
    }
  }
}

TEST(it_may_join_late_and_change_its_operator) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const RandomView input(dice);
    std::string op = "all";
    bool by_city = false;
    F2 f2(spec_of(op));
    ViewLog log;
    for (std::size_t i = dice.below(6); i < input.stream.size(); ++i) {
      if (dice.one_in(4)) {
        op = kOperators[dice.below(std::ssize(kOperators))];
        f2.change(spec_of(op, by_city = dice.one_in(2)));
      }
      const auto out = f2.process(input.stream[i]);
      if (!out) continue;
      log.add(*out);
      expect_same(log.latest(), plain_f2(op, input.log.at(out->until), by_city), out->until);
    }
  }
}

std::size_t rows_selected(const std::string& op, int rows) {
  ViewWriter writer;
  for (int i = 0; i < rows; ++i) writer.set({SharedText(std::to_string(i)), 1.0 * i});
  writer.close_instant(0);
  return F2(spec_of(op)).process(writer.take())->changes.size();
}

TEST(percentages_are_rounded_up_exactly) {
  EXPECT_EQ(rows_selected("top:7%", 100), 7U);
  EXPECT_EQ(rows_selected("top:7%", 101), 8U);
  EXPECT_EQ(rows_selected("top:16.1%", 1000), 161U);
  EXPECT_EQ(rows_selected("top:0.001%", 3), 1U);
}

TEST(a_bad_operator_is_refused_with_the_way_out) {
  EXPECT_ERROR(spec_of("best"), "unknown operator \"best\". Set op to one of all, top:K");
  for (const char* op : {"top", "top:0", "top:-1", "top:0%", "top:101%", "top:x%", "top:2.5"}) {
    EXPECT_ERROR(spec_of(op), "top takes a whole number from 1, or a percentage");
  }
  EXPECT_ERROR(spec_of("above:high"), "above takes a number");
}

}  // namespace
}  // namespace ldv::test
