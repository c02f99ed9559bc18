#include "channel/mail/notices.h"

#include <array>
#include <ctime>

#include "format/json/json_document.h"

namespace ldv::channel::mail {
namespace {

using store::Statement;

// Of JSON. The mail is several times as large.
constexpr std::size_t kFullMailBytes = 256 << 10;

std::string clock_text(Time time) {
  const std::time_t seconds = time / kSecond;
  std::tm local{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%F %T %Z", localtime_r(&seconds, &local));
  return text.data();
}

// Returns the number of rows. A pull channel's notice is an object that names its results.
std::size_t add_notice(store::Database& database, const std::string& site, std::string_view json,
                       Prose& body) {
  const format::Node notice = format::read_json(json);
  const format::Node* id = notice.child("result");
  if (id == nullptr) {
    body.results(notice);
    return notice.children.size();
  }
  Statement kept(database, "SELECT results FROM ldv_results WHERE id = ?");
  if (site.empty() && kept.with(id->text).step())
    return add_notice(database, site, kept.text(0), body);
  if (!site.empty()) body.link("Read the results", site + "/read/" + id->text);
  return std::stoul(notice.child("count")->text);
}

}  // namespace

void file_batch(store::Database& database, std::string_view batch) {
  Statement(database, R"(
      WITH entries AS MATERIALIZED (
        SELECT value -> 'subscriptions' AS ids,
               coalesce(value -> 'results', json_remove(value, '$.subscriptions')) AS results
        FROM json_each(?1, '$.deliveries'))
      INSERT INTO ldv_notices (address, subscription, time, results)
      SELECT a.id, s.id, CAST((?1 ->> 'time') * 1e6 AS INTEGER), results
      FROM entries CROSS JOIN json_each(ids) each
      CROSS JOIN ldv_subscriptions s ON s.id = CAST(each.value AS INTEGER)
      CROSS JOIN ldv_addresses a ON a.id = s.address AND a.confirmed)")
      .with(batch)
      .run();
}

void mail_notices(store::Database& database, MailingList& list, std::int64_t address, Time now) {
  const Address owner = list.find_address(address).value_or(Address());
  const std::vector<Subscription> subscriptions = list.subscriptions(owner);
  Letter letter;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  std::int64_t last = 0;
  const Subscription* before = nullptr;
  Statement notice(
      database,
      "SELECT id, subscription, time, results FROM ldv_notices WHERE address = ? ORDER BY id");
  for (notice.with(address); bytes < kFullMailBytes && notice.step();) {
    last = notice.integer(0);
    const auto subscription =
        std::ranges::find(subscriptions, notice.integer(1), &Subscription::id);
    if (subscription == subscriptions.end()) continue;
    if (before != &*subscription) letter.body.heading(subscription->summary());
    before = &*subscription;
    letter.subject = letter.subject.empty() || letter.subject == before->channel ? before->channel
                                                                                 : "Your alerts";
    letter.body.paragraph("At " + clock_text(notice.integer(2)));
    rows += add_notice(database, list.settings().site, notice.text(3), letter.body);
    bytes += notice.text(3).size();
  }
  notice.reset();
  Statement(database, "DELETE FROM ldv_notices WHERE address = ? AND id <= ?")
      .with(address, last)
      .run();
  if (rows == 0) return;
  letter.subject += ": " + std::to_string(rows) + (rows == 1 ? " result" : " results");
  list.send_results(owner, std::move(letter), now);
}

}  // namespace ldv::channel::mail
