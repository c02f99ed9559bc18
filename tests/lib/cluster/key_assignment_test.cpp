#include "cluster/key_assignment.h"

#include <algorithm>
#include <random>

#include "cluster/autoscaler.h"
#include "tests/support/test.h"

namespace ldv::cluster {
namespace {

constexpr Time kMemory = 6 * kSecond;

// Answers each reading with the sum of its source's recent values, so any lost or doubled one
// shows.
struct RecentSum : Stage {
  Batches process(const Batches& input, bool /*last*/ = false) override {
    ReadingsBuilder out;
    for (const auto& batch : input) {
      for (std::size_t i = 0; i < batch->size(); ++i) {
        Reading reading = (*batch)[i];
        auto& recent = seen[std::string(reading.source)];
        std::erase_if(recent,
                      [&](const auto& past) { return past.first < reading.time - kMemory; });
        recent.emplace_back(reading.time, reading.value);
        reading.value = 0;
        for (const auto& [time, value] : recent) reading.value += value;
        out.add(reading);
      }
    }
    return {std::make_shared<const ReadingBatch>(out.take())};
  }

  std::map<std::string, std::vector<std::pair<Time, double>>> seen;
};

using Sums = std::map<std::string, std::vector<double>>;

void gather(const Batches& batches, Sums& sums) {
  for (const auto& batch : batches) {
    for (std::size_t i = 0; i < batch->size(); ++i) {
      sums[std::string((*batch)[i].source)].push_back(batch->values[i]);
    }
  }
}

std::shared_ptr<const KeyedBatch> keyed(ReadingsBuilder& builder) {
  return std::make_shared<const KeyedBatch>(std::make_shared<const ReadingBatch>(builder.take()),
                                            "source");
}

struct Trial {
  struct Replica {
    RecentSum stage;
    std::optional<KeyAssignment::Job> job;
  };

  explicit Trial(unsigned seed) : random(seed), assignment(1 + seed % 3, kMemory, 1 << 30) {
    for (const ReplicaId id : assignment.serving()) replicas[id];
  }

  void feed() {
    for (unsigned n = random() % 6; n > 0; --n) {
      now += static_cast<Time>(random() % 2) * kSecond / 2;
      builder.add(
          {.source = std::to_string(random() % 9), .time = now, .value = 1.0 + random() % 99});
    }
    const auto input = keyed(builder);
    gather(plain.process({input->batch}), wanted);
    assignment.add(input, 0);
  }

  void step_a_replica(bool may_die) {
    std::erase_if(replicas, [&](const auto& entry) { return !assignment.exists(entry.first); });
    auto& [id, replica] = *std::next(replicas.begin(), random() % replicas.size());
    if (may_die && random() % 150 == 0) {
      replica = {};
      assignment.abandon(id);
      assignment.restart(id);
    } else if (const auto job = std::exchange(replica.job, std::nullopt)) {
      assignment.finish_job(id, replica.stage.process(job->readings()));
    } else {
      replica.job = assignment.begin_job(id);
    }
  }

  void rescale() {
    if (assignment.is_moving()) return;
    std::vector<ReplicaId> ids = assignment.serving();
    std::ranges::shuffle(ids, random);
    const auto fresh =
        ids.size() > 1 && random() % 2 == 0 ? assignment.merge(ids[0], ids[1]) : assignment.grow();
    if (fresh) replicas[*fresh];
    moves += fresh ? 1 : 0;
  }

  // Whether the stream has ended.
  bool collect() {
    const auto answer = assignment.take();
    if (!answer) return false;
    for (const Batches& batches : answer->outputs) gather(batches, found);
    return answer->last;
  }

  std::mt19937 random;
  KeyAssignment assignment;
  std::map<ReplicaId, Replica> replicas;
  ReadingsBuilder builder;
  RecentSum plain;
  Time now = 0;
  Sums wanted;
  Sums found;
  int moves = 0;
};

TEST(answers_are_those_of_one_stage_while_replicas_come_go_and_die) {
  int moves = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    test::set_context("seed " + std::to_string(seed));
    Trial trial(seed);
    for (int step = 0; step < 4000; ++step) {
      const unsigned dice = trial.random() % 100;
      if (dice < 4) trial.feed();
      if (dice == 4) trial.rescale();
      if (dice > 80) trial.collect();
      trial.step_a_replica(true);
    }
    trial.assignment.end();
    while (!trial.collect()) trial.step_a_replica(false);
    EXPECT_EQ(trial.found, trial.wanted);
    moves += trial.moves;
  }
  EXPECT(moves > 300);
}

TEST(threads_give_the_same_answers_while_their_number_changes) {
  Tally tally;
  Autoscaler scaler(
      {.warm_up = to_seconds(kMemory)},
      [](bool /*to_grow*/) { return std::make_unique<RecentSum>(); }, [] { return Time{0}; },
      tally);
  Sums found;
  std::jthread taker([&] {
    for (auto output = scaler.take(); output && !output->last; output = scaler.take())
      gather(output->batches, found);
  });
  RecentSum plain;
  Sums wanted;
  ReadingsBuilder builder;
  Time now = 0;
  for (const unsigned count : {3, 1, 4, 2}) {
    scaler.set_bounds(count, count);
    for (int fed = 0; fed < 20 || scaler.replicas() != count; ++fed) {
      now += kSecond;
      for (int i = 0; i < 12; ++i)
        builder.add({.source = std::to_string(i), .time = now, .value = 1.0 + fed});
      const auto batch = std::make_shared<const ReadingBatch>(builder.take());
      gather(plain.process({batch}), wanted);
      scaler.add(batch, 0, false);
      scaler.steer();
    }
  }
  scaler.end();
  taker.join();
  EXPECT_EQ(found, wanted);
  EXPECT_EQ(tally["grown"], 5U);
}

void answer_all(KeyAssignment& assignment) {
  for (const ReplicaId id : assignment.serving()) {
    while (assignment.begin_job(id)) assignment.finish_job(id, {});
  }
  while (assignment.take()) {
  }
}

TEST(one_key_cannot_be_split_and_many_are_split_evenly) {
  KeyAssignment assignment(1, kMemory, 1 << 30);
  ReadingsBuilder builder;
  builder.add({.source = "only", .time = 0});
  assignment.add(keyed(builder), 0);
  EXPECT(!assignment.grow());
  for (int i = 1; i < 100; ++i) builder.add({.source = std::to_string(i), .time = 0});
  assignment.add(keyed(builder), 0);
  std::size_t moved = 0;
  const auto job =
      assignment.begin_job(assignment.grow().value_or(0)).value_or(KeyAssignment::Job());
  for (const auto& batch : job.readings()) moved += batch->size();
  EXPECT_NEAR(moved, 50, 1);
}

TEST(input_is_kept_for_the_warm_up_unless_that_takes_too_much_memory) {
  for (const Time warm_up : {2 * kSecond, 600 * kSecond}) {
    KeyAssignment assignment(1, warm_up, 100'000);
    ReadingsBuilder builder;
    for (Time second = 0; second < 1000; ++second) {
      for (int i = 0; i < 100; ++i) builder.add({.source = "a", .time = second * kSecond});
      assignment.add(keyed(builder), 0);
      answer_all(assignment);
      EXPECT(!assignment.is_full());
    }
    EXPECT_EQ(assignment.can_replay(), warm_up == 2 * kSecond);
  }
}

}  // namespace
}  // namespace ldv::cluster
