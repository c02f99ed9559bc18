#include "tests/lib/channel/office.h"
#include "tests/support/test.h"

namespace ldv::channel::mail {
namespace {

class WatchOffice : public Office {
 public:
  explicit WatchOffice(const std::string& options = "")
      : Office(kJams + std::string(R"(
          CREATE CHANNEL Watch(camera) PERIOD duration("PT1S") {
            SELECT value FROM Reports r WHERE is_new(r) AND source = camera })"),
               options) {}

  Mails report(int value) {
    return run("UPSERT INTO Reports {source: '007', value: " + std::to_string(value) + "}");
  }
};

TEST(no_result_goes_to_an_address_before_it_confirms) {
  WatchOffice office;
  office.bench.sql("SUBSCRIBE TO Watch('007') ON Mail FOR 'a@example.org'");
  const std::string subject = "Re: " + office.take_mails().at(0).subject;
  EXPECT(office.report(1).empty());
  EXPECT(office.send(subject, "I am away until Monday.").empty());
  EXPECT(
      office.send(subject, "Yes", "From: a@example.org\r\nAuto-Submitted: auto-replied").empty());
  EXPECT(office.report(2).empty());
  EXPECT_EQ(office.send(subject, "Yes, please").at(0).subject, "Confirmed");
  EXPECT_EQ(office.report(3).at(0).subject, "Watch: 1 result");
}

TEST(a_request_lapses_and_works_once) {
  WatchOffice office;
  const std::string late = "Re: " + office.send("Subscribe Watch", "camera: 007").at(0).subject;
  office.bench.now += kMinute * 60 * 48;
  EXPECT_EQ(office.send(late, "yes").at(0).subject, "Nothing to confirm");
  office.confirmed("subscribe to watch", "Camera = 007");
  office.confirmed("Subscribe Watch", "camera: 007");
  EXPECT_EQ(office.bench.sql("SELECT arguments FROM ldv_subscriptions"),
            R"({"arguments":["007"]})");
}

TEST(results_beyond_the_rate_wait_and_share_a_mail) {
  WatchOffice office;
  office.confirmed("Subscribe Watch", "camera: 007");
  for (int i = 0; i < 3; ++i) EXPECT_EQ(office.report(i).size(), 1U);
  for (int i = 3; i < 13; ++i, office.bench.now += kMinute) EXPECT(office.report(i).empty());
  const Incoming digest = office.run().at(0);
  EXPECT_EQ(digest.subject, "Watch: 1 result");
  EXPECT_EQ(all_between(digest.text, "value: ", '\n'), "12");
  EXPECT(office.report(13).empty());
}

TEST(programs_get_no_answer_and_nobody_gets_answers_without_end) {
  WatchOffice office;
  for (const std::string header :
       {"Auto-Submitted: auto-replied", "Precedence: Bulk", "List-Id: <x>", "X-Autoreply: yes",
        "Return-Path: <>", "In-Reply-To: <1@example.org>"}) {
    EXPECT(office.send("Out of office", "Back soon", "From: a@example.org\r\n" + header).empty());
  }
  for (const std::string sender :
       {"MAILER-DAEMON@example.org", "no-reply@example.org", "Alerts@example.org", "<>"}) {
    EXPECT(office.send("Help", "", "From: " + sender).empty());
  }
  std::size_t answers = 0;
  for (int i = 0; i < 30; ++i) answers += office.send("Thank you for your message").size();
  EXPECT_EQ(answers, 10U);
}

TEST(a_bounce_of_our_own_mail_stops_the_address) {
  WatchOffice office;
  office.confirmed("Subscribe Watch", "camera: 007");
  const auto bounce = [&](const std::string& status, const std::string& original) {
    return office.send(
        "Undelivered",
        "--b\r\nContent-Type: message/delivery-status\r\n\r\nFinal-Recipient: rfc822; "
        "a@example.org\r\nStatus: " +
            status + "\r\n\r\n--b\r\nContent-Type: message/rfc822\r\n\r\n" + original +
            "\r\n--b--\r\n",
        "From: mailer-daemon@example.org\r\nContent-Type: multipart/report; boundary=b");
  };
  EXPECT(bounce("4.2.2", office.last).empty());
  EXPECT(bounce("5.1.8", office.last).empty());  // It is our own address that is bad.
  EXPECT(bounce("5.1.1", "Subject: not ours").empty());
  EXPECT_EQ(office.report(1).size(), 1U);
  EXPECT(bounce("5.1.1", office.last).empty());
  EXPECT(office.report(2).empty());
}

TEST(a_record_is_changed_only_by_the_address_that_it_belongs_to) {
  Office office(kJams, R"("datasets": "Reports")");
  office.bench.sql("UPSERT INTO Reports {source: 'fed', value: 1}");
  EXPECT(holds(office.confirmed("Update Reports", "source: mine"), "value is missing"));
  office.confirmed("Update Reports", "source: mine\r\nvalue: 2");
  office.confirmed("Update Reports", "source: mine\r\nvalue: 2,5");
  EXPECT(
      holds(office.confirmed("Update Reports", "source: mine\r\nvalue: 9", "From: b@example.org"),
            "does not belong"));
  EXPECT(holds(office.confirmed("Update Reports", "source: fed\r\nvalue: 9"), "does not belong"));
  EXPECT_EQ(office.bench.sql("SELECT * FROM Reports"),
            R"({"source":"fed","value":1} {"source":"mine","value":2.5,"email":"a@example.org"})");
}

TEST(titles_and_labels_will_do_for_names_in_a_mail) {
  Office office(kClinics, kClinicOptions);
  EXPECT(holds(office.send("All channels").at(0).text, "Stations for me"));
  const Incoming about = office.send("Stations for me").at(0);
  EXPECT_EQ(about.subject, "About Stations for me");
  EXPECT(holds(about.text, "eligibility is one of these: 65 and older; everyone."));
  EXPECT(!holds(about.text, "patient:"));
  EXPECT(holds(office.confirmed("Re: " + about.subject, "eligibility: 65+"), "is not known"));
  EXPECT(holds(office.confirmed("Re: " + about.subject, "eligibility: everyone"),
               "latitude is missing. It is needed the first time."));
  office.confirmed("Re: " + about.subject, "eligibility: \"under 5\"\nLatitude: 50\nLongitude: 9");
  office.confirmed("Subscribe to Within", "y: 50\nx: 10\nDistance: 5 km");
  EXPECT_EQ(office.bench.sql("SELECT arguments ->> 1 AS a FROM ldv_subscriptions ORDER BY id"),
            R"({"a":"under 5"} {"a":10})");
  office.send("Unsubscribe Stations for me");
  EXPECT_EQ(office.bench.sql("SELECT arguments FROM ldv_subscriptions"),
            R"({"arguments":[50,10,5]})");
}

TEST(a_second_confirmation_says_the_same_and_does_nothing) {
  Office office(kClinics, kClinicOptions);
  const std::string link = office.link_for(
      "/channels/Within", {{"y", "50"}, {"x", "10"}, {"km", "5"}, {"e-mail", "a@example.org"}});
  const std::string first = office.post(link);
  EXPECT(holds(first, "Within (Y: 50, X: 10, Distance: 5 km) has been carried out"));
  office.bench.sql("UNSUBSCRIBE '1'");
  EXPECT_EQ(office.post(link), first);
  EXPECT_EQ(office.get(link), first);
  EXPECT_EQ(office.send("Re: " + link, "yes").at(0).subject, "Confirmed");
  EXPECT_EQ(office.bench.sql("SELECT * FROM ldv_subscriptions"), "");
}

TEST(an_older_request_changes_nothing_that_a_newer_one_has_set) {
  Office office(kClinics, kClinicOptions);
  const auto move = [&](const char* latitude, const char* note = "") {
    return office.link_for(
        "/datasets/Patients",
        {{"latitude", latitude}, {"longitude", "10"}, {"note", note}, {"e-mail", "a@example.org"}});
  };
  const std::string subscription =
      office.link_for("/channels/StationsForMe", {{"eligibility", "everyone"},
                                                  {"latitude", "50"},
                                                  {"longitude", "10"},
                                                  {"e-mail", "a@example.org"}});
  const std::string links[] = {move("51"), move("52", "upstairs"), move("53"), move("54")};
  office.post(links[2]);
  EXPECT(holds(office.get(links[0]), "You have confirmed a newer request since"));
  for (const std::string& link : {links[0], links[1], subscription}) office.post(link);
  const std::string query = "SELECT latitude, note FROM Patients, ldv_subscriptions";
  EXPECT_EQ(office.bench.sql(query), R"({"latitude":53,"note":"upstairs"})");
  office.post(links[3]);
  EXPECT_EQ(office.bench.sql(query), R"({"latitude":54,"note":"upstairs"})");
}

TEST(a_request_for_which_no_mail_goes_out_says_so) {
  Office office(kClinics, kClinicOptions);
  const Office::Fields fields = {
      {"y", "50"}, {"x", "10"}, {"km", "5"}, {"e-mail", "a@example.org"}};
  std::string link;
  for (int i = 0; i < 5; ++i) link = office.link_for("/channels/Within", fields);
  const std::string sixth = office.post("/channels/Within", fields);
  EXPECT(holds(sixth, "No mail was sent") && holds(sixth, "Five earlier requests"));
  EXPECT(office.take_mails().empty());
  EXPECT(holds(office.confirmed("Subscribe Within", "y: 1\nx: 1\nkm: 1"), "Five earlier requests"));

  // The sixth mail has gone, and four more may.
  for (int i = 0; i < 4; ++i) {
    office.post(link, {{"discard", "1"}});
    link = office.link_for("/channels/Within", fields);
  }
  office.post(link, {{"discard", "1"}});
  EXPECT(holds(office.post("/channels/Within", fields), "too many mails"));
  EXPECT(office.take_mails().empty());
  EXPECT_EQ(office.bench.sql("SELECT * FROM ldv_subscriptions"), "");
}

TEST(a_broker_that_is_replaced_keeps_its_subscriptions) {
  WatchOffice office;
  office.confirmed("Subscribe Watch", "camera: 007");
  office.declare_broker(R"("timeout": 3, "datasets": "Cameras, Nope")");
  EXPECT(holds(office.bench.warnings.at(0), "Give the type Camera a field email"));
  EXPECT(holds(office.bench.warnings.at(1), "names Nope, but there is no such dataset"));
  EXPECT_EQ(office.report(1).size(), 1U);
  EXPECT_ERROR(office.bench.sql("CREATE OR REPLACE BROKER mail AT 'http://127.0.0.1:1'"),
               "cannot change from e-mail");
  EXPECT_ERROR(office.declare_broker(R"("publishers": "a@example.org")"),
               "\"published\" is missing");
  EXPECT_ERROR(office.declare_broker(R"("publishers": "nobody")"), "Write e-mail addresses");
  EXPECT_ERROR(office.declare_broker(R"("tiles": "map.png")"), "tiles must be a URL");
}

}  // namespace
}  // namespace ldv::channel::mail
