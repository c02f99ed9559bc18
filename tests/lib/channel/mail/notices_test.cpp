#include <random>

#include "channel/language/uses.h"
#include "tests/lib/channel/office.h"
#include "tests/support/test.h"

namespace ldv::channel::mail {
namespace {

std::string names_in(const Office::Mails& mails) {
  std::string names;
  for (const Incoming& mail : mails) names += all_between(mail.text, "name: ", '\n') + ';';
  return names;
}

std::string opening(int station, int places) {
  return "UPSERT INTO Openings VALUES (" + std::to_string(station) + ", 'everyone', " +
         std::to_string(places) + ");";
}

// With a patient at the southern end, who has had the three mails that go at once.
class BusyOffice : public Office {
 public:
  explicit BusyOffice(const std::string& subscription = "Subscribe StationsForMe",
                      const std::string& statements = "")
      : Office(kClinics + statements, kClinicOptions) {
    confirmed(subscription, "eligibility: everyone\nlatitude: 50\nlongitude: 10");
    for (int i = 0; i < 3; ++i) EXPECT_EQ(run(opening(9, 1)).size(), 1U);
  }

  Mails after_the_wait() {
    bench.now += 10 * kMinute;
    return write_mails();
  }
};

TEST(results_that_were_held_back_keep_the_order_and_the_limit) {
  BusyOffice office;
  for (int station = 9; station > 0; --station) EXPECT(office.run(opening(station, 5)).empty());
  office.run(opening(1, 0) + opening(4, 7) + "DELETE FROM Openings WHERE station = 3");
  const Office::Mails mails = office.after_the_wait();
  EXPECT_EQ(mails.at(0).subject, "Stations for me: 3 results");
  EXPECT_EQ(names_in(mails), "S2 S4 S5;");
  EXPECT_EQ(all_between(mails[0].text, "places: ", '\n'), "5 7 5");
}

TEST(what_is_no_longer_true_is_not_mailed) {
  BusyOffice office;
  office.run(opening(2, 5));
  office.run(opening(2, 0));
  EXPECT(office.after_the_wait().empty());
  EXPECT_EQ(names_in(office.run(opening(3, 1))), "S3;");
}

TEST(a_row_that_was_mailed_before_any_run_saw_it_is_not_mailed_again) {
  BusyOffice office;
  office.run(opening(2, 5));
  office.bench.sql(opening(3, 5));
  EXPECT_EQ(names_in(office.after_the_wait()), "S2 S3;");
  office.run(opening(4, 5));
  EXPECT_EQ(names_in(office.after_the_wait()), "S4;");
}

TEST(a_pull_channel_links_to_what_is_true_now) {
  BusyOffice office("Subscribe Pulled", R"(CREATE PULL CHANNEL Pulled() PERIOD duration("PT1S") {
    SELECT station FROM Openings o WHERE is_new(o) ORDER BY station LIMIT 2})");
  for (int station = 9; station > 4; --station) office.run(opening(station, 1));
  const Incoming mail = office.after_the_wait().at(0);
  EXPECT_EQ(mail.subject, "Pulled: 2 results");
  const std::string page = office.get("/read/" + all_between(mail.text, "/read/", '\n'));
  EXPECT_EQ(all_between(page, "<td>", '<'), "5 6");
}

TEST(results_too_large_for_one_mail_or_whose_query_fails_go_run_by_run) {
  BusyOffice office("Subscribe Large", R"(CREATE CHANNEL Large() PERIOD duration("PT1S") {
    SELECT station AS name, printf('%.*c', places, 'x') AS text, iif(places < 0, json('{'), 0) AS n
    FROM Openings o WHERE is_new(o)})");
  for (int station = 1; station <= 3; ++station) office.run(opening(station, 400'000));
  EXPECT_EQ(names_in(office.after_the_wait()), "1;");
  EXPECT_EQ(names_in(office.after_the_wait()), "2 3;");
  office.run(opening(4, 1));
  office.bench.sql(opening(5, -1));
  EXPECT_EQ(names_in(office.after_the_wait()), "4;");
  EXPECT(holds(office.bench.warnings.back(), "malformed JSON"));
}

TEST(a_channel_that_reads_the_clock_goes_run_by_run) {
  BusyOffice office("Subscribe Fresh", R"(CREATE CHANNEL Fresh() PERIOD duration("PT1S") {
    SELECT station AS name FROM Openings o WHERE is_new(o) AND places * unixepoch() > 0})");
  office.run(opening(2, 5));
  office.run(opening(2, 0));
  EXPECT_EQ(names_in(office.after_the_wait()), "2;");
  for (const char* sql : {"julianday('NOW')", "date(\"now\")", "CURRENT_TIMESTAMP",
                          "strftime('%s')", "unixepoch('subsec')"}) {
    EXPECT(reads_clock(sql_tokens(sql)));
  }
  EXPECT(!reads_clock(sql_tokens("julianday(a.time), strftime('%s', a.now), a.current_time")));
}

// Its twin keeps the changed rows in a map. With six subscribers the evaluation is shared.
TEST(each_mail_has_the_rows_that_have_changed_since_the_one_before) {
  constexpr int kSubscribers = 6;
  Office office(kClinics);
  for (int i = 0; i < kSubscribers; ++i) {
    office.confirmed("Subscribe Within", "y: 50\nx: 10\nkm: 70",
                     "From: " + std::to_string(i) + "@example.org");
  }
  std::mt19937 chance(20);
  std::map<int, int> changed;
  std::size_t mailed = 0;
  for (int step = 0; step < 60; ++step, office.bench.now += 2 * kMinute) {
    test::set_context("step " + std::to_string(step));
    const int station = 1 + static_cast<int>(chance() % 9);
    const int places = changed[station] = static_cast<int>(chance() % 3);
    const Office::Mails mails = office.run(opening(station, places));
    if (mails.empty()) continue;
    EXPECT_EQ(std::ssize(mails), kSubscribers);
    for (const Incoming& mail : mails) {
      for (int i = 1; i <= 9; ++i)
        EXPECT_EQ(holds(mail.text, "name: S" + std::to_string(i)), i <= 6 && changed[i] > 0);
    }
    changed.clear();
    ++mailed;
  }
  EXPECT(mailed > 10);
}

TEST(another_patients_id_gives_the_subscriber_their_own_record) {
  Office office(kClinics, kClinicOptions);
  office.confirmed("Update Patients", "id: 222\nlatitude: 51\nlongitude: 10",
                   "From: b@example.org");
  const std::string asked = "patient: 222\neligibility: everyone\n";
  EXPECT(holds(office.confirmed("Subscribe StationsForMe", asked), "latitude is missing"));
  EXPECT(holds(office.confirmed("Update Patients", "id: 222\nlatitude: 1"), "does not belong"));
  office.confirmed("Subscribe StationsForMe", asked + "latitude: 50\nlongitude: 10");
  EXPECT_EQ(names_in(office.run(kAllOpen)), "S1 S2 S3;");
  office.confirmed("Update Patients", "latitude: 50.52");
  EXPECT_EQ(names_in(office.run(kAllOpen)), "S5 S6 S4;");
  EXPECT_EQ(office.bench.sql("SELECT latitude FROM Patients ORDER BY 1"),
            R"({"latitude":50.52} {"latitude":51})");
}

TEST(an_address_with_several_records_may_name_one) {
  Office office(kClinics, kClinicOptions);
  office.confirmed("Update Patients", "id: 1\nlatitude: 50\nlongitude: 10");
  office.confirmed("Update Patients", "id: 2\nlatitude: 50\nlongitude: 10");
  office.confirmed("Subscribe StationsForMe", "patient: 1\neligibility: everyone\nlatitude: 51");
  EXPECT_EQ(names_in(office.run(kAllOpen)), "S9 S8 S7;");
  EXPECT_EQ(office.bench.sql("SELECT id FROM Patients WHERE latitude = 51"), R"({"id":1})");
}

TEST(no_query_tells_of_another_persons_record) {
  const std::string channels[] = {
      "SELECT p.note AS name FROM Openings o, Patients p WHERE is_new(o) AND p.id = who + 0",
      "SELECT p.note AS name FROM Openings o, Patients p WHERE is_new(o) AND p.id IN (who)",
      "SELECT (SELECT note FROM Patients WHERE id >= who) AS name FROM Openings o WHERE is_new(o)",
      "SELECT max(note) AS name, who FROM Patients",
      "SELECT p.note AS name FROM Patients p WHERE is_new(p) AND p.id BETWEEN who AND who",
      "WITH me AS (SELECT * FROM Patients WHERE latitude < who) SELECT note AS name FROM me"};
  Office office(kClinics, kClinicOptions);
  for (const std::string& body : channels) {
    test::set_context(body);
    const std::string name = "C" + std::to_string(&body - channels);
    office.bench.sql(("CREATE CHANNEL " + name).append("(who) PERIOD duration('PT1S') {" + body) +
                     "}");
    EXPECT(holds(office.confirmed("Subscribe " + name, "who: 222"), "carried out"));
    for (const char* owner : {"'b@example.org'", "null", "'A@example.org'"}) {
      office.bench.now += kHour;
      const std::string told = names_in(office.run(
          "UPSERT INTO Patients {id: 222, latitude: 1, longitude: 1, note: 'secret', email: " +
          std::string(owner) + "};" + opening(1, 1)));
      EXPECT_EQ(holds(told, "secret"), owner[1] == 'A');
    }
    office.send("Unsubscribe");
  }
}

TEST(the_operator_may_subscribe_an_address_to_a_record_that_is_nobodys) {
  Office office(kClinics, kClinicOptions);
  office.bench.sql(R"(UPSERT INTO Patients {id: 222, latitude: 51, longitude: 10};
                      SUBSCRIBE TO StationsForMe(222, 'everyone') ON Mail FOR 'a@example.org')");
  office.send("Re: " + office.take_mails().at(0).subject, "yes");
  EXPECT_EQ(names_in(office.run(kAllOpen)), "S9 S8 S7;");
  office.bench.sql("UPSERT INTO Patients {id: 222, latitude: 51, longitude: 10, EMail: 'b@c.org'}");
  EXPECT(office.run(kAllOpen).empty());
  EXPECT(holds(office.bench.warnings.at(0), "1 picks a record that does not belong to a@"));
}

TEST(a_subscription_of_unknown_origin_sees_no_record_that_is_nobodys) {
  Office office(kClinics, kClinicOptions);
  office.bench.sql(R"(UPSERT INTO Patients {id: 222, latitude: 51, longitude: 10};
                      SUBSCRIBE TO StationsForMe(222, 'everyone') ON Mail FOR 'a@example.org')");
  office.send("Re: " + office.take_mails().at(0).subject, "yes");
  store::Database(office.bench.path, store::Access::kWrite)
      .execute("UPDATE ldv_subscriptions SET requested = NULL");
  for (int i = 0; i < 2; ++i) EXPECT(office.run(kAllOpen).empty());
  EXPECT_EQ(office.bench.warnings.size(), 1U);
  EXPECT(holds(office.bench.warnings.at(0), "from an earlier release, such as 1,"));
}

TEST(a_channel_that_announces_peoples_new_records_tells_everyone) {
  Office office(kClinics + std::string(R"(CREATE CHANNEL Notes(north) PERIOD duration("PT1S") {
                  SELECT id, note AS name FROM Patients p WHERE is_new(p) AND latitude > north})"),
                kClinicOptions);
  office.confirmed("Subscribe Notes", "north: 0");
  office.confirmed("Update Patients", "latitude: 1\nlongitude: 1\nnote: Ice",
                   "From: b@example.org");
  EXPECT_EQ(names_in(office.run()), "Ice;");
}

}  // namespace
}  // namespace ldv::channel::mail
