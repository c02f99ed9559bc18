#include "alert/journal.h"

#include <fstream>

#include "tests/support/test.h"

namespace ldv::alert {
namespace {

std::filesystem::path journal_file() { return test::scratch_folder() / "alert.default.state"; }

// One run of a pipeline. Unless its journal is closed, it ends as a kill would end it.
struct JournalRun {
  // Even numbers raise the source "a", and odd ones clear it.
  void give(int number, Time now = 0) {
    const Alert alert = {.source = "a",
                         .state = number % 2 == 0 ? State::kRaised : State::kCleared,
                         .id = std::to_string(number)};
    open.assign(alert.state == State::kRaised ? 1 : 0, alert);
    journal.add({alert}, {}, now, [this] { return open; });
  }
  std::string follow(const std::string& receiver) {
    std::string ids;
    for (const Alert& alert : journal.follow(receiver)) ids += alert.id;
    return ids;
  }

  Tally tally;
  std::vector<Alert> open;
  Journal journal{StateFile(test::scratch_folder(), "alert", "alert0", tally), tally, 0, open};
};

// The webhook has taken the first of three, and the broker none.
void leave_three_alerts() {
  JournalRun run;
  run.follow("webhook 1");
  run.follow("mqtt 1");
  for (int number = 0; number < 3; ++number) run.give(number);
  run.journal.settle("webhook 1", "0");
}

TEST(each_receiver_gets_what_it_had_not_taken) {
  leave_three_alerts();
  for (int restart = 0; restart < 2; ++restart) {
    JournalRun run;
    EXPECT_EQ(run.open.size(), 1U);
    EXPECT_EQ(run.follow("webhook 1"), "12");
    EXPECT_EQ(run.follow("mqtt 1"), "012");
    run.journal.close(0, run.open);
  }
}

TEST(a_corrected_address_gets_what_waited_and_a_new_kind_of_receiver_nothing) {
  leave_three_alerts();
  JournalRun run;
  EXPECT_EQ(run.follow("webhook 2"), "12");
  EXPECT_EQ(run.follow("other 1"), "");
}

TEST(a_file_that_is_cut_anywhere_in_its_last_write_opens_as_before_that) {
  std::uintmax_t before = 0;
  {
    JournalRun run;
    run.follow("webhook 1");
    run.give(0);
    before = file_size(journal_file());
    run.give(1);
  }
  const std::string whole = read_input(journal_file(), "the journal");
  for (std::size_t size = before; size < whole.size(); ++size) {
    for (const std::string& rest : {std::string(), std::string(9, '\0') + '\n'}) {
      const SavedAlerts saved = load_alerts(whole.substr(0, size) + rest);
      EXPECT(saved.open.size() == 1 && saved.given.size() == 1);
    }
  }
}

TEST(the_file_stays_small_once_a_receiver_has_been_taken_out) {
  leave_three_alerts();
  JournalRun run;
  run.follow("webhook 1");
  run.give(3);
  const std::vector<Alert> many(5000, {.source = "a", .id = "many"});
  run.journal.settle("webhook 1", "3");
  run.journal.add({}, many, Journal::kRollCall, [] { return std::vector<Alert>(); });
  EXPECT_EQ(read_input(journal_file(), "the journal"),
            version_line() + receiver_line("webhook 1", 4));
}

TEST(what_a_failing_disk_has_missed_is_written_once_it_works) {
  {
    JournalRun run;
    run.follow("webhook 1");
    remove(journal_file());
    create_directory(journal_file());
    run.give(0, 10 * kSecond);
    EXPECT(run.tally["state-not-saved"] > 0);
    remove(journal_file());
    run.journal.add({}, {}, 20 * kSecond, [&] { return run.open; });
  }
  std::ofstream(journal_file().string() + ".A1B2C3") << "what a kill left of a draft";
  EXPECT_EQ(JournalRun().follow("webhook 1"), "0");
  EXPECT(!exists(std::filesystem::path(journal_file().string() + ".A1B2C3")));
}

}  // namespace
}  // namespace ldv::alert
