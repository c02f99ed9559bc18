#include "cluster/leases.h"

#include <algorithm>

#include "cluster/keys.h"
#include "tests/support/test.h"

namespace ldv::cluster {
namespace {

constexpr int kKeys = 300;

struct Cluster {
  // For so many seconds, those that are named renew. No key may ever have two holders.
  void pass(int seconds, std::string_view renewing) {
    for (; seconds > 0; --seconds) {
      now += kSecond;
      for (const char name : renewing) {
        Leases& leases = workers.try_emplace(name, std::string(1, name)).first->second;
        record = leases.renew(record);
        leases.stored(now);
        EXPECT(std::ranges::max(holders()) <= 1);
      }
    }
  }

  std::vector<int> holders(std::string_view among = "abc") const {
    std::vector<int> counts(kKeys);
    for (const auto& [name, leases] : workers) {
      if (among.find(name) == std::string_view::npos) continue;
      const Share share = leases.share(now);
      for (int key = 0; key < kKeys; ++key) counts[key] += share.holds(std::to_string(key)) ? 1 : 0;
    }
    return counts;
  }
  long held(std::string_view among) const { return std::ranges::count(holders(among), 1); }

  std::string record;
  std::map<char, Leases> workers;
  Time now = 0;
};

TEST(workers_share_the_keys_and_take_over_from_one_that_dies) {
  Cluster cluster;
  cluster.pass(1, "a");
  EXPECT_EQ(cluster.held("a"), kKeys);
  cluster.pass(3, "abc");
  EXPECT_EQ(cluster.held("abc"), kKeys);
  EXPECT_NEAR(cluster.held("b"), kKeys / 3.0, 30);
  cluster.pass(14, "ac");
  EXPECT(cluster.held("ac") < kKeys);
  cluster.pass(3, "ac");
  EXPECT_EQ(cluster.held("ac"), kKeys);
  cluster.pass(4, "abc");
  EXPECT_EQ(cluster.held("abc"), kKeys);
  EXPECT(cluster.held("b") > 0);
}

TEST(an_election_moves_nothing_and_a_long_outage_only_pauses) {
  Cluster cluster;
  cluster.pass(4, "ab");
  const std::vector<int> before = cluster.holders("a");
  cluster.pass(8, "");
  EXPECT_EQ(cluster.holders("a"), before);
  cluster.pass(60, "");
  EXPECT_EQ(cluster.held("ab"), 0);
  cluster.pass(1, "a");
  EXPECT_EQ(cluster.holders("a"), before);
}

TEST(one_that_resigns_is_replaced_at_once) {
  Cluster cluster;
  cluster.pass(4, "ab");
  cluster.record = cluster.workers.at('b').resign(cluster.record);
  cluster.workers.erase('b');
  cluster.pass(1, "a");
  EXPECT_EQ(cluster.held("a"), kKeys);
  EXPECT_ERROR(Leases("a").renew(R"({"version":2})"), "version 1");
}

// Partitions are stored, and workers of different releases share a group.
TEST(the_hash_is_xxh3) { EXPECT_EQ(hash_of(""), 0x2D06800538D394C2U); }

}  // namespace
}  // namespace ldv::cluster
