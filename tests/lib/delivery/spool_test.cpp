#include "delivery/spool.h"

#include "tests/support/test.h"

namespace ldv::delivery {
namespace {

// One run of a sender.
struct Sender {
  std::string bodies() const {
    std::string all;
    for (const Message& message : outbox.waiting()) all += message.body;
    return all;
  }

  Tally tally;
  Outbox outbox{100, tally};
  Spool spool{StateFile(test::scratch_folder(), "sink", "sink0", tally), outbox};
};

void leave_three() {
  Sender sender;
  for (const char* body : {"1", "2", "3"}) sender.outbox.add({.subject = "a", .body = body});
  const auto taken = sender.outbox.take();
  sender.spool.save(&*taken);
}

TEST(what_is_left_comes_back_in_order_until_it_is_delivered) {
  leave_three();
  EXPECT_EQ(Sender().bodies(), "123");
  {
    Sender sender;
    while (const auto message = sender.outbox.take()) {
      sender.outbox.settle(*message);
      sender.spool.shrink();
    }
  }
  EXPECT_EQ(Sender().bodies(), "");
}

TEST(a_file_that_is_cut_short_is_set_aside) {
  leave_three();
  const auto file = test::scratch_folder() / "sink.default.state";
  resize_file(file, file_size(file) - 1);
  const Sender sender;
  EXPECT_EQ(sender.bodies(), "");
  EXPECT_EQ(sender.tally["state-not-read"], 1U);
}

}  // namespace
}  // namespace ldv::delivery
