#include "channel/mail/notices.h"

#include <array>
#include <ctime>

#include "channel/catalog.h"
#include "channel/form/own_records.h"
#include "channel/form/typed_values.h"
#include "channel/language/uses.h"
#include "channel/subscriptions.h"
#include "format/json/json_document.h"
#include "format/json/json_writer.h"

namespace ldv::channel::mail {
namespace {

using store::Statement;

constexpr std::int64_t kMailsAtATime = 50;
// Of JSON. The mail is several times as large.
constexpr std::size_t kFullMailBytes = 256 << 10;
// Mail servers refuse what is much larger, so such results go run by run, in several mails.
constexpr std::size_t kLargestDigestBytes = 1 << 20;

std::string clock_text(Time time) {
  const std::time_t seconds = time / kSecond;
  std::tm local{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%F %T %Z", localtime_r(&seconds, &local));
  return text.data();
}

}  // namespace

// The notices of one subscription.
struct Notices::Waiting {
  std::int64_t address = 0;
  std::int64_t subscription = 0;
  std::int64_t last = 0;             // The id of the newest.
  const Channel* channel = nullptr;  // Null if the subscription has ended.
  bool is_private = false;           // What the runs gave may come of other people's records.
  bool origin_unknown = false;       // Whether its address or the operator made it.
  bool has_digest = false;
  Digest digest;
};

struct Notices::Draft {
  Letter letter;
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

Notices::Notices(MailingList& list, Time time_limit, Warn warn, std::stop_token stop)
    : list_(list),
      database_(list.database()),
      warn_(std::move(warn)),
      digester_(database_.path(), time_limit, std::move(stop)) {}

// A notice is the batch's entry, with the marks that its run began with in place of the
// subscriptions. One from a database of version 2 has no marks, and may be just the rows.
bool Notices::file_next_batch() {
  const auto id =
      Statement(database_, "SELECT id FROM ldv_outbox WHERE broker = ? ORDER BY id LIMIT 1")
          .with(list_.broker())
          .run();
  if (!id) return false;
  store::Transaction transaction(database_);
  Statement(database_, R"(
      WITH batch AS MATERIALIZED (
        SELECT body, since, CAST((body ->> 'time') * 1e6 AS INTEGER) AS time
        FROM ldv_outbox WHERE id = ?),
      entries AS MATERIALIZED (
        SELECT time, value -> 'subscriptions' AS ids,
               json_set(json_remove(value, '$.subscriptions'), '$.since', json(since)) AS results
        FROM batch, json_each(body, '$.deliveries'))
      INSERT INTO ldv_notices (address, subscription, time, results)
      SELECT a.id, s.id, time, results
      FROM entries CROSS JOIN json_each(ids) each
      CROSS JOIN ldv_subscriptions s ON s.id = CAST(each.value AS INTEGER)
      CROSS JOIN ldv_addresses a ON a.id = s.address AND a.confirmed)")
      .with(id)
      .run();
  Statement(database_, "DELETE FROM ldv_outbox WHERE id = ?").with(id).run();
  transaction.commit();
  return true;
}

bool Notices::write_mails(Time now) {
  const std::vector<std::int64_t> addresses = list_.due_for_results(now, kMailsAtATime);
  if (addresses.empty()) return false;
  std::optional<store::Transaction> transaction(database_);
  const form::Offers offers = list_.offers();
  std::vector<std::vector<Waiting>> mails;
  mails.reserve(addresses.size());
  for (const std::int64_t address : addresses) mails.push_back(waiting_for(offers, address));
  transaction.reset();

  for (const Channel& channel : offers.channels()) {
    std::vector<Digest*> digests;
    for (std::vector<Waiting>& mail : mails) {
      for (Waiting& one : mail) {
        if (one.channel == &channel && one.has_digest) digests.push_back(&one.digest);
      }
    }
    digester_.fill(offers, channel, digests);
  }

  transaction.emplace(database_);
  for (const std::vector<Waiting>& mail : mails) write_mail(offers, mail, now);
  transaction->commit();
  return true;
}

std::vector<Notices::Waiting> Notices::waiting_for(const form::Offers& offers,
                                                   std::int64_t address) {
  Statement row(database_, R"(
      SELECT subscription, last, channel, arguments, requested, coalesce(mailed, '{}'),
             (SELECT results ->> 'since' FROM ldv_notices WHERE id = first),
             (SELECT address FROM ldv_addresses WHERE id = ?1)
      FROM (SELECT subscription, min(id) AS first, max(id) AS last
            FROM ldv_notices WHERE address = ?1 GROUP BY subscription)
      LEFT JOIN ldv_subscriptions s ON s.id = subscription ORDER BY first)");
  std::vector<Waiting> all;
  for (row.with(address); row.step();) {
    Waiting& one = all.emplace_back(Waiting{address, row.integer(0), row.integer(1)});
    const auto channel = std::ranges::find(offers.channels(), row.integer(2), &Channel::id);
    if (channel == offers.channels().end()) continue;
    one.channel = &*channel;
    one.is_private = !offers.private_to_subscriber(*channel).empty();
    // A query that reads the clock would no longer find what its runs did.
    one.has_digest = one.is_private || (!row.is_null(6) && !reads_clock(sql_tokens(channel->body)));
    one.origin_unknown = row.is_null(4);
    one.digest = {.address = std::string(row.text(7)),
                  .requested = one.origin_unknown || row.integer(4) != 0};
    read_arguments(row.text(3), one.digest.arguments);
    // The last mail may have told of rows that no run had seen yet.
    Marks mailed = read_marks(row.text(5));
    Marks since = read_marks(row.is_null(6) ? "{}" : row.text(6));
    for (const auto& table : offers.datasets_of(*channel)) {
      const std::int64_t id = table->dataset.id;
      one.digest.since[id] = std::max(since[id], mailed[id]);
    }
  }
  return all;
}

void Notices::write_mail(const form::Offers& offers, std::span<const Waiting> all, Time now) {
  Draft draft;
  for (const Waiting& one : all) {
    // Another process may have mailed them meanwhile, or the address may have left.
    Statement newest(database_, "SELECT 1 FROM ldv_notices WHERE id = ? AND subscription = ?");
    if (draft.bytes >= kFullMailBytes || !newest.with(one.last, one.subscription).run()) continue;
    const std::int64_t last = one.channel == nullptr
                                  ? one.last
                                  : add_subscription(offers.of(*one.channel), one, draft, now);
    Statement(database_,
              "DELETE FROM ldv_notices WHERE address = ? AND subscription = ? AND id <= ?")
        .with(one.address, one.subscription, last)
        .run();
  }
  if (draft.rows == 0) return;
  draft.letter.subject +=
      ": " + std::to_string(draft.rows) + (draft.rows == 1 ? " result" : " results");
  list_.send_results(list_.find_address(all[0].address).value_or(Address()),
                     std::move(draft.letter), now);
}

// Returns the id of the last notice that this has dealt with.
std::int64_t Notices::add_subscription(const form::Offer& offer, const Waiting& waiting,
                                       Draft& draft, Time now) {
  const Digest& digest = waiting.digest;
  const bool failed = !digest.failure.empty();
  const bool by_runs = !waiting.is_private &&
                       (!waiting.has_digest || failed || digest.rows.size() > kLargestDigestBytes);
  if (form::OwnRecords(database_, digest.address).picks_anothers(offer, digest.arguments)) {
    warn_("the subscription " + std::to_string(waiting.subscription) +
          " picks a record that does not belong to " + digest.address +
          ", so it is told nothing of that.");
  }
  if (waiting.is_private && waiting.origin_unknown &&
      warned_of_.insert(waiting.channel->id).second) {
    warn_(offer.name + " has subscriptions from an earlier release, such as " +
          std::to_string(waiting.subscription) +
          ", which are told nothing of records without an email. If you made one with SUBSCRIBE "
          "... FOR, end it and make it again.");
  }
  if (failed) {
    warn_("the results of " + offer.name + " could not be brought up to date, so they " +
          (by_runs ? "go out as its runs gave them: " : "are dropped: ") + digest.failure);
  }
  if (by_runs || digest.count > 0) {
    std::string& subject = draft.letter.subject;
    subject = subject.empty() || subject == offer.title ? offer.title : "Your alerts";
    draft.letter.body.heading(offer.title)
        .paragraph(form::describe(database_, offer, digest.arguments));
  }
  if (by_runs) return add_runs(waiting, draft);
  if (!failed) add_digest(waiting, draft, now);
  return waiting.last;
}

void Notices::add_digest(const Waiting& waiting, Draft& draft, Time now) {
  const Digest& digest = waiting.digest;
  Statement(database_, "UPDATE ldv_subscriptions SET mailed = ? WHERE id = ?")
      .with(write_marks(digest.until), waiting.subscription)
      .run();
  if (digest.count == 0) return;
  draft.letter.body.paragraph("At " + clock_text(now));
  if (waiting.channel->push || list_.settings().site.empty())
    return add_results(digest.rows, draft);
  const std::string id = random_token();
  Statement(database_, "INSERT INTO ldv_results VALUES (?, ?, ?, ?)")
      .with(id, waiting.channel->id, now, digest.rows)
      .run();
  add_results(format::Json::object().add("count", digest.count).add("result", id).text(), draft);
}

// Adds the oldest, each with its time, and returns the id of the last that it has added.
std::int64_t Notices::add_runs(const Waiting& waiting, Draft& draft) {
  Statement notice(database_,
                   "SELECT id, time, coalesce(results -> 'results', results) FROM ldv_notices "
                   "WHERE address = ? AND subscription = ? ORDER BY id");
  std::int64_t last = 0;
  notice.with(waiting.address, waiting.subscription);
  while (draft.bytes < kFullMailBytes && notice.step()) {
    last = notice.integer(0);
    draft.letter.body.paragraph("At " + clock_text(notice.integer(1)));
    add_results(notice.text(2), draft);
  }
  return last;
}

// They are an array of rows or, for a pull channel, an object that names them.
void Notices::add_results(std::string_view json, Draft& draft) {
  const format::Node results = format::read_json(json);
  const format::Node* id = results.child("result");
  const std::string& site = list_.settings().site;
  draft.bytes += json.size();
  if (id == nullptr) {
    draft.letter.body.results(results);
    draft.rows += results.children.size();
    return;
  }
  Statement kept(database_, "SELECT results FROM ldv_results WHERE id = ?");
  if (site.empty() && kept.with(id->text).step()) return add_results(kept.text(0), draft);
  if (!site.empty()) draft.letter.body.link("Read the results", site + "/read/" + id->text);
  draft.rows += std::stoul(results.child("count")->text);
}

}  // namespace ldv::channel::mail
