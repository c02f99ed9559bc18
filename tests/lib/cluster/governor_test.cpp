#include "cluster/governor.h"

#include <algorithm>

#include "tests/support/test.h"

namespace ldv::cluster {
namespace {

// The number of replicas each second, when a replica can take a load of 1.
std::vector<int> replicas_under(const std::vector<double>& loads) {
  Governor governor(from_seconds(1.5), 60 * kSecond);
  std::vector<int> counts;
  int count = 1;
  for (const double load : loads) {
    const double each = std::min(load / count, 1.0);
    const auto advice =
        governor.observe({from_seconds(0.1 / (1.05 - each)), each, count > 1 ? 2 * each : 1},
                         std::ssize(counts) * kSecond);
    count += advice == Governor::Advice::kGrow ? 1 : advice == Governor::Advice::kShrink ? -1 : 0;
    counts.push_back(count);
  }
  return counts;
}

TEST(it_grows_before_a_breach_and_shrinks_after_the_cool_down) {
  std::vector<double> loads(10, 0.8);
  loads.resize(100, 0.1);
  const std::vector<int> counts = replicas_under(loads);
  EXPECT_EQ(counts[3], 2);
  EXPECT_EQ(counts[65], 2);
  EXPECT_EQ(counts[75], 1);
}

TEST(no_steady_or_wavering_load_makes_it_flap) {
  for (int percent = 5; percent < 400; percent += 5) {
    test::set_context(std::to_string(percent));
    std::vector<double> loads(1000);
    for (std::size_t i = 0; i < loads.size(); ++i)
      loads[i] = percent * (i / 90 % 2 == 0 ? 0.01 : 0.007);
    EXPECT(std::ranges::is_sorted(replicas_under(loads)));
  }
}

TEST(latency_from_elsewhere_is_a_breach_but_no_reason_to_grow) {
  Governor governor(kSecond, 0);
  EXPECT_EQ(governor.observe({2 * kSecond, 0.1}, 0), Governor::Advice::kStay);
  EXPECT(governor.is_breached());
  governor.observe({from_seconds(0.9), 0.1}, kSecond);
  EXPECT(governor.is_breached());
  governor.observe({from_seconds(0.5), 0.1}, 2 * kSecond);
  EXPECT(!governor.is_breached());
}

}  // namespace
}  // namespace ldv::cluster
