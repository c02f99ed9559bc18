#include "delivery/backlog.h"

#include "tests/support/plain_model.h"
#include "tests/support/test.h"

namespace ldv::delivery {
namespace {

TEST(a_slow_receiver_gets_the_last_word_on_each_subject_in_order) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    test::Dice dice(seed);
    Tally tally;
    Backlog backlog(1 + dice.below(20), tally);
    std::map<std::string, std::string> said;
    std::map<std::string, std::string> heard;
    std::vector<int> order;
    const auto receive = [&] {
      const Message message = backlog.take();
      order.push_back(std::stoi(heard[message.subject] = message.body));
    };
    for (int i = 0; i < 300; ++i) {
      const std::string subject = std::to_string(dice.below(10));
      backlog.add({.subject = subject, .body = said[subject] = std::to_string(i)});
      EXPECT(backlog.size() <= 20);
      if (dice.one_in(4)) receive();
    }
    while (backlog.size() > 0) receive();
    EXPECT_EQ(heard, said);
    EXPECT(std::ranges::is_sorted(order));
    EXPECT_EQ(order.size() + tally["superseded"], 300U);
  }
}

TEST(changes_of_a_view_merge_also_with_other_messages_between_them) {
  Tally tally;
  Backlog backlog(1, tally);
  const auto add = [&](Notification change) {
    backlog.add({.change = std::make_shared<ViewChange>(ViewChange{std::move(change)})});
    backlog.add({.subject = "other"});
  };
  add({kSecond, 1, {{SharedText("a"), 1}, {SharedText("b"), 2}}, {SharedText("c")}});
  add({2 * kSecond, 2, {{SharedText("c"), 3}}, {SharedText("b")}});
  EXPECT_EQ(backlog.size(), 2U);
  EXPECT_EQ(backlog.take().body, R"({"time":2,"seq":2,"set":[{"source":"c","value":3},)"
                                 R"({"source":"a","value":1}],"removed":["b"]})");
}

TEST(alerts_give_way_to_nothing) {
  Tally tally;
  Backlog backlog(2, tally);
  for (int i = 0; i < 100; ++i) {
    backlog.add({.body = std::to_string(i), .is_alert = true});
    backlog.add({.subject = std::to_string(i), .body = std::string(1U << 20U, 'x')});
  }
  int alerts = 0;
  while (backlog.size() > 0) {
    const Message message = backlog.take();
    if (message.is_alert) EXPECT_EQ(message.body, std::to_string(alerts++));
  }
  EXPECT_EQ(alerts, 100);
  EXPECT(tally["overflow"] > 0);
}

TEST(ever_new_subjects_are_bounded_in_bytes) {
  Tally tally;
  Backlog backlog(10, tally);
  for (int i = 0; i < 100; ++i) {
    backlog.add({.subject = std::to_string(i), .body = std::string(1U << 20U, 'x')});
  }
  EXPECT_EQ(backlog.size(), 63U);
  EXPECT_EQ(tally["overflow"], 37U);
  EXPECT_EQ(backlog.take().subject, "37");
}

}  // namespace
}  // namespace ldv::delivery
