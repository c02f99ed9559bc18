#include "view/view_writer.h"

#include "tests/support/test.h"

namespace ldv {
namespace {

using Action = Follower::Action;

Row row(std::string_view source, double value) { return {SharedText(source), value}; }

TEST(an_instant_holds_only_its_net_changes) {
  ViewWriter writer;
  writer.set(row("a", 1));
  writer.set(row("b", 2));
  writer.close_instant(1);
  writer.remove_all();
  writer.set(row("a", 1));
  writer.set(row("c", 3));
  writer.remove("c");
  writer.close_instant(2);
  writer.close_instant(3);

  const ViewBatch batch = writer.take();
  EXPECT_EQ(batch.until, 3);
  EXPECT_EQ(batch.instants.size(), 2U);
  EXPECT_EQ(batch.changes_at(1).size(), 1U);
  EXPECT(batch.changes_at(1)[0].removed && batch.changes_at(1)[0].row.source.view() == "b");
  EXPECT_EQ(writer.key().changes.size(), 1U);
}

TEST(a_follower_takes_a_key_frame_only_when_it_needs_one) {
  Sequencer sequencer;
  Follower early;
  Follower late;
  EXPECT_EQ(early.follow(sequencer.delta()), Action::kReplace);
  const BatchMark second = sequencer.delta();
  EXPECT_EQ(early.follow(second), Action::kApply);
  EXPECT_EQ(late.follow(second), Action::kLost);
  EXPECT_EQ(early.follow(sequencer.key()), Action::kSkip);
  EXPECT_EQ(late.follow(sequencer.key()), Action::kReplace);
  EXPECT_EQ(late.follow(sequencer.delta()), Action::kApply);
  EXPECT_EQ(early.follow(sequencer.delta()), Action::kLost);
  sequencer.restart();
  EXPECT_EQ(early.follow(sequencer.delta()), Action::kReplace);
}

}  // namespace
}  // namespace ldv
