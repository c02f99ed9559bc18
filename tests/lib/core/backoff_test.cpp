#include "core/backoff.h"

#include "tests/support/test.h"

namespace ldv {
namespace {

TEST(pauses_double_up_to_the_longest) {
  const Backoff backoff{3, 20};
  EXPECT_EQ(backoff.pause(0), 3);
  EXPECT_EQ(backoff.pause(2), 12);
  EXPECT_EQ(backoff.pause(3), 20);
  EXPECT_EQ(backoff.pause(~0U), 20);
}

}  // namespace
}  // namespace ldv
