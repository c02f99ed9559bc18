#include "channel/catalog.h"
#include "channel/mail/commands.h"
#include "channel/mail/message.h"
#include "channel/mail/notices.h"
#include "tests/lib/channel/workbench.h"
#include "tests/support/test.h"

namespace ldv::channel::mail {
namespace {

constexpr Time kMinute = 60 * kSecond;

bool holds(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

// An e-mail broker without its servers, on a clock that the test sets.
class Office {
 public:
  Office() {
    bench.sql(kJams + std::string(R"(
      CREATE BROKER Mail AT "smtp://127.0.0.1:1" WITH {
        "from": "alerts@example.org", "inbox": "imap://127.0.0.1:1", "mails-per-hour": 6, "datasets": "Reports"};
      CREATE CHANNEL Watch(camera) PERIOD duration("PT1S") {
        SELECT value FROM Reports r WHERE is_new(r) AND source = camera })"));
    list_ = std::make_unique<MailingList>(database_, list_brokers(database_).at(1));
  }

  std::vector<Incoming> send(const std::string& subject, const std::string& body = "",
                             const std::string& headers = "From: a@example.org") {
    obey(*list_, headers + "\r\nSubject: " + subject + "\r\n\r\n" + body, bench.now);
    return take_mails();
  }

  std::string confirmed(const std::string& subject, const std::string& body,
                        const std::string& headers = "From: a@example.org") {
    return send("Re: " + send(subject, body, headers).at(0).subject, "yes", headers).at(0).text;
  }

  std::vector<Incoming> report(int value) {
    if (value >= 0)
      bench.sql("UPSERT INTO Reports {source: '007', value: " + std::to_string(value) + "}");
    bench.run("Watch");
    for (store::Statement row(database_, "DELETE FROM ldv_outbox RETURNING body"); row.step();)
      file_batch(database_, row.text(0));
    for (const std::int64_t id : list_->due_for_results(bench.now, 10))
      mail_notices(database_, *list_, id, bench.now);
    return take_mails();
  }

  std::vector<Incoming> take_mails() {
    std::vector<Incoming> mails;
    for (store::Statement row(database_, "DELETE FROM ldv_mails RETURNING message"); row.step();) {
      mails.push_back(read_message(last = row.text(0)));
    }
    return mails;
  }

  Workbench bench;
  std::string last;

 private:
  store::Database database_{bench.path, store::Access::kWrite};
  std::unique_ptr<MailingList> list_;
};

TEST(no_result_goes_to_an_address_before_it_confirms) {
  Office office;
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
  Office office;
  const std::string late = "Re: " + office.send("Subscribe Watch", "camera: 007").at(0).subject;
  office.bench.now += kMinute * 60 * 48;
  EXPECT_EQ(office.send(late, "yes").at(0).subject, "Nothing to confirm");
  office.confirmed("subscribe to watch", "Camera = 007");
  office.confirmed("Subscribe Watch", "camera: 007");
  EXPECT_EQ(office.bench.sql("SELECT arguments FROM ldv_subscriptions"),
            R"({"arguments":["007"]})");
}

TEST(results_beyond_the_rate_wait_and_share_a_mail) {
  Office office;
  office.confirmed("Subscribe Watch", "camera: 007");
  for (int i = 0; i < 3; ++i) EXPECT_EQ(office.report(i).size(), 1U);
  for (int i = 3; i < 13; ++i, office.bench.now += kMinute) EXPECT(office.report(i).empty());
  const Incoming digest = office.report(-1).at(0);
  EXPECT_EQ(digest.subject, "Watch: 10 results");
  for (int i = 3; i < 13; ++i) EXPECT(holds(digest.text, "value: " + std::to_string(i)));
  EXPECT(office.report(13).empty());
}

TEST(programs_get_no_answer_and_nobody_gets_answers_without_end) {
  Office office;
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
  Office office;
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
  Office office;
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

}  // namespace
}  // namespace ldv::channel::mail
