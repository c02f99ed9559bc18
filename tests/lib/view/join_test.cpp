#include "view/join.h"

#include "tests/lib/view/random_view.h"
#include "tests/support/test.h"

namespace ldv::test {
namespace {

PlainView join_plainly(PlainView left, PlainView right, Join::Op op, Join::Mode mode) {
  PlainView joined;
  for (const auto& [source, row] : left) {
    if (!right.contains(source)) continue;
    const double other = right[source].value;
    if (op == Join::Op::kRatio && other != 0) joined[source] = {row.value / other};
    if (op == Join::Op::kDifference) joined[source] = {row.value - other};
    if (op == Join::Op::kLeftValue) joined[source] = row;
  }
  if (mode == Join::Mode::kInner) return joined;
  for (const auto& [side, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    for (const auto& [source, row] : *side) {
      if (!other->contains(source)) joined[source] = row;
    }
  }
  return joined;
}

TEST(recordings_are_joined_by_time_whichever_comes_first) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const std::array<RandomView, 2> sides = {RandomView(dice), RandomView(dice)};
    const auto op = dice.pick({Join::Op::kDifference, Join::Op::kRatio, Join::Op::kLeftValue});
    const auto mode = dice.pick({Join::Mode::kInner, Join::Mode::kOuter});
    Join join(op, mode);
    ViewLog log;
    std::array<std::size_t, 2> next{};
    while (next[0] < sides[0].stream.size() || next[1] < sides[1].stream.size()) {
      const auto side = dice.pick({Join::kLeft, Join::kRight});
      if (next[side] == sides[side].stream.size()) continue;
      EXPECT(join.add(side, std::make_shared<ViewBatch>(sides[side].stream[next[side]++])));
      if (next[side] == sides[side].stream.size()) join.end(side);
      log.add(join.take(false));
      log.add(join.key());
    }
    std::set<Time> times = sides[0].times;
    times.insert(sides[1].times.begin(), sides[1].times.end());
    log.expect(times, [&](Time time) {
      return join_plainly(sides[0].log.at(time), sides[1].log.at(time), op, mode);
    });
  }
}

std::shared_ptr<ViewBatch> view_of(const Row& row) {
  ViewWriter writer;
  writer.set(row);
  writer.close_instant(row.stamp);
  return std::make_shared<ViewBatch>(writer.take());
}

TEST(a_side_that_starts_again_is_joined_with_the_other_s_rows) {
  const SharedText source("a");
  Join join(Join::Op::kDifference, Join::Mode::kInner);
  join.add(Join::kRight, view_of({source, 1, kSecond}));
  join.end(Join::kRight);
  join.add(Join::kLeft, view_of({source, 5, 9 * kSecond}));
  EXPECT_EQ(join.take(true).changes.at(0).row.value, 4.0);

  join.restart(Join::kLeft);
  join.add(Join::kLeft, view_of({source, 3, 2 * kSecond}));
  const ViewBatch again = join.take(true);
  EXPECT_EQ(again.instants.at(0).time, 2 * kSecond);
  EXPECT_EQ(again.changes.at(0).row.value, 2.0);
}

TEST(a_row_shows_how_far_two_replicas_have_diverged) {
  const SharedText source("a");
  Join join(Join::Op::kDifference, Join::Mode::kOuter);
  join.add(Join::kRight, view_of({source, 0.25, kSecond,
                                  AttributesBuilder().add("x", "r").add("y", "r").build()}));
  EXPECT(join.take(true).changes.at(0).row.attributes.view().find("missing") == Value("left"));

  join.add(Join::kLeft,
           view_of({source, 1, 4 * kSecond, AttributesBuilder().add("x", "l").build()}));
  const Row row = join.take(true).changes.at(0).row;
  AttributesBuilder wanted;
  wanted.add("left", 1.0).add("right", 0.25).add("age", 3.0).add("x", "l").add("y", "r");
  EXPECT(row.value == 0.75 && row.attributes.view() == wanted.view());

  // A new stream replaces that side.
  join.add(Join::kLeft, view_of({SharedText("b"), 1, 5 * kSecond}));
  EXPECT_EQ(join.take(true).changes.at(0).row.value, 0.25);
}

}  // namespace
}  // namespace ldv::test
