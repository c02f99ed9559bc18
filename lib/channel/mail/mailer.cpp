#include "channel/mail/mailer.h"

#include "channel/catalog.h"
#include "channel/form/own_records.h"
#include "channel/mail/notices.h"
#include "channel/mail/transport.h"

namespace ldv::channel::mail {
namespace {

using store::Statement;
using Outcome = MailServer::Receipt::Outcome;

constexpr Time kLongestRefusal = kHour * 24 * 5;

class Mailer : public Courier {
 public:
  Mailer(const std::string& path, const Broker& broker, Time time_limit, Reporter& reporter,
         std::stop_token stop)
      : database_(open_durably(path)),
        broker_(broker.id),
        list_(database_, broker),
        reporter_(reporter),
        stop_(std::move(stop)),
        notices_(list_, time_limit, std::bind_front(&Reporter::warn, &reporter), stop_),
        server_(list_.settings().url, list_.settings(), stop_) {}

  void deliver(Time now) override {
    remove_sent();
    if (now >= next_tidying_) tidy(now);
    while (!stop_.stop_requested() && notices_.file_next_batch()) {
    }
    while (!stop_.stop_requested() && (send_next(now) || notices_.write_mails(now))) {
    }
  }

 private:
  struct Mail {
    std::int64_t id = 0;
    Address to;
    Time written = 0;
    std::string message;
  };

  void tidy(Time now) {
    next_tidying_ = now + kHour;
    Statement(database_,
              "DELETE FROM ldv_notices WHERE time < ? AND "
              "address IN (SELECT id FROM ldv_addresses WHERE broker = ?)")
        .with(now - list_.settings().retention, broker_)
        .run();
    if (database_.changes() > 0) reporter_.warn(kExpiryWarning);
    list_.forget_old(now);
    form::index_owners(database_, form::list_tables(database_, list_.settings()));
  }

  // An answer that was written while results go out is due too, though its time is after `now`.
  std::optional<Mail> next_mail(Time now) {
    Statement row(database_,
                  "SELECT id, address, written, message FROM ldv_mails "
                  "WHERE broker = ? AND (due <= ? OR due = written) ORDER BY has_results, due");
    if (!row.with(broker_, now).step()) return std::nullopt;
    return Mail{row.integer(0), list_.find_address(row.integer(1)).value_or(Address()),
                row.integer(2), std::string(row.text(3))};
  }

  bool send_next(Time now) {
    const std::optional<Mail> mail = next_mail(now);
    if (!mail) return false;
    const auto [outcome, reply] = server_.send(mail->to.text, mail->message);
    const Time age = now - mail->written;
    if (outcome == Outcome::kRefused && age < kLongestRefusal) {
      reporter_.warn("a mail to " + mail->to.text +
                     " was refused, and will be tried again: " + reply);
      Statement(database_, "UPDATE ldv_mails SET due = max(?, written) + ? WHERE id = ?")
          .with(now, std::clamp(age, 60 * kSecond, kHour), mail->id)
          .run();
      return true;
    }
    sent_ = mail->id;
    remove_sent();
    if (outcome == Outcome::kTaken) return true;
    if (outcome == Outcome::kBadMessage) {
      reporter_.warn("a mail to " + mail->to.text +
                     " was refused for good, and is dropped: " + reply);
      return true;
    }
    reporter_.warn("nothing more goes to " + mail->to.text +
                   " until it is confirmed again: " + reply);
    store::Transaction transaction(database_);
    list_.suspend(mail->to);
    transaction.commit();
    return true;
  }

  // While the disk is full this throws, so that a person does not get the same mail over and over.
  void remove_sent() {
    if (sent_ != 0) Statement(database_, "DELETE FROM ldv_mails WHERE id = ?").with(sent_).run();
    sent_ = 0;
  }

  store::Database database_;
  std::int64_t broker_;
  MailingList list_;
  Reporter& reporter_;
  std::stop_token stop_;
  Notices notices_;
  MailServer server_;
  std::int64_t sent_ = 0;
  Time next_tidying_ = 0;
};

}  // namespace

std::unique_ptr<Courier> make_mailer(const std::string& path, const Broker& broker, Time time_limit,
                                     Reporter& reporter, std::stop_token stop) {
  return std::make_unique<Mailer>(path, broker, time_limit, reporter, std::move(stop));
}

}  // namespace ldv::channel::mail
