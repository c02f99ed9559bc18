#include "channel/mail/mailing_list.h"

#include "channel/declarations.h"
#include "channel/form/own_records.h"
#include "channel/form/typed_values.h"
#include "channel/mail/message.h"
#include "channel/subscriptions.h"

namespace ldv::channel::mail {
namespace {

using store::Statement;

constexpr Time kRequestLife = 48 * kHour;
constexpr Time kStrangerKept = kHour * 24 * 30;
constexpr std::int64_t kMostOpenRequests = 5;
constexpr std::int64_t kMostSubscriptions = 100;
// An address may have a burst of mails, and then one each interval.
constexpr std::int64_t kResultBurst = 3;
constexpr std::int64_t kAnswerBurst = 10;
constexpr Time kAnswerInterval = kHour / 6;

Letter confirmation(const Request& request, const std::string& summary, const std::string& token,
                    const BrokerSettings& settings) {
  Letter letter{"Please confirm" + (request.offer ? ": " + request.offer->title : "") + " [" +
                token + "]"};
  letter.body.paragraph("Someone has asked, for " + request.address.text + ", to " + summary + ".");
  if (!settings.site.empty()) letter.body.link("Confirm", settings.site + "/confirm/" + token);
  if (settings.inbox) {
    letter.body.paragraph(
        std::string("To confirm by e-mail, reply with the word YES on the first line."));
  }
  letter.body.paragraph("If you did not ask for this, do nothing. The request lapses in two days.");
  return letter;
}

// As in "Jams near (Distance: 5 km)".
std::string summary_of(store::Database& database, const form::Offer& offer,
                       const Arguments& arguments) {
  const std::string values = form::describe(database, offer, arguments);
  return values.empty() ? offer.title : offer.title + " (" + values + ")";
}

}  // namespace

MailingList::MailingList(store::Database& database, const Broker& broker)
    : database_(database), broker_(broker.id), settings_(read_broker_settings(broker)) {}

Address MailingList::address(const std::string& text, Time now) {
  const std::optional<Mailbox> mailbox = read_mailbox(text);
  if (!mailbox || store::same_name(mailbox->address, settings_.from)) {
    throw form::Mistakes(format::excerpt(text) + " is not an e-mail address that can be used.");
  }
  const auto id =
      Statement(
          database_,
          "INSERT INTO ldv_addresses (broker, address, token, answers_until) VALUES (?, ?, ?, ?) "
          "ON CONFLICT DO UPDATE SET broker = broker RETURNING id")
          .with(broker_, mailbox->address, random_token(), now)
          .run();
  return find_address(id.value_or(0)).value_or(Address());
}

template <typename Value>
std::optional<Address> MailingList::find_by(const char* column, const Value& value) {
  Statement row(database_,
                "SELECT id, address, token, confirmed FROM ldv_addresses WHERE broker = ? AND " +
                    std::string(column) + " = ?");
  if (!row.with(broker_, value).step()) return std::nullopt;
  return Address{row.integer(0), std::string(row.text(1)), std::string(row.text(2)),
                 row.integer(3) != 0};
}

std::optional<Address> MailingList::find_address(std::string_view token) {
  return find_by("token", token);
}
std::optional<Address> MailingList::find_address(std::int64_t id) { return find_by("id", id); }

void MailingList::check(const Request& request) {
  const store::Transaction undone(database_);
  carry_out(request);
}

Asked MailingList::ask(const Request& request, Time now, const std::string& in_reply_to) {
  Statement open(database_,
                 "SELECT count(*) FROM ldv_requests "
                 "WHERE address = ? AND expires > ? AND outcome IS NULL");
  if (open.with(request.address.id, now).run() >= kMostOpenRequests) return Asked::kTooManyWaiting;
  const std::string token = random_token();
  Letter letter = confirmation(request, summary(request), token, settings_);
  letter.in_reply_to = in_reply_to;
  if (!answer(request.address, std::move(letter), now)) return Asked::kTooManyMails;
  Statement(database_, "INSERT INTO ldv_requests VALUES (?, ?, ?, ?, ?, NULL)")
      .with(token, request.address.id, request.offer ? request.offer->key : "",
            write_arguments(request.arguments), now + kRequestLife)
      .run();
  return Asked::kSent;
}

std::optional<Request> MailingList::find_request(std::string_view token, Time now) {
  Statement row(database_,
                "SELECT address, offer, arguments, outcome FROM ldv_requests "
                "WHERE token = ? AND expires > ?");
  const auto owner = row.with(token, now).step() ? find_address(row.integer(0)) : std::nullopt;
  if (!owner) return std::nullopt;
  Request request{*owner};
  if (!row.is_null(3)) request.outcome = row.text(3);
  if (row.text(1).empty()) return request;
  read_arguments(row.text(2), request.arguments);
  for (form::Offer& offer : offers().for_anyone()) {
    if (offer.key != row.text(1)) continue;
    // It may be from before the form asked for the subscriber's record too.
    request.arguments.resize(offer.inputs.size());
    request.offer = std::move(offer);
    return request;
  }
  return std::nullopt;
}

std::string MailingList::summary(const Request& request) {
  if (!request.offer) return "receive alerts";
  return (request.offer->is_channel() ? "subscribe to " : "update a record of ") +
         summary_of(database_, *request.offer, request.arguments);
}

std::optional<Letter> MailingList::confirm(std::string_view token, Time now) {
  std::optional<Request> request = find_request(token, now);
  if (!request) return std::nullopt;
  if (!request->outcome) {
    // Whoever confirms is a person who wants these mails, so the count of answers starts again.
    Statement(database_, "UPDATE ldv_addresses SET confirmed = 1, answers_until = ? WHERE id = ?")
        .with(now, request->address.id)
        .run();
    try {
      store::Transaction all_or_nothing(database_);
      carry_out(*request);
      supersede_older(*request, token, now);
      all_or_nothing.commit();
      request->outcome = "";
    } catch (const form::Mistakes& mistakes) {
      request->outcome = mistakes.what();
    }
    Statement(database_, "UPDATE ldv_requests SET outcome = ? WHERE token = ?")
        .with(request->outcome, token)
        .run();
  }
  const bool done = request->outcome->empty();
  Letter letter{done ? "Confirmed" : "Not carried out"};
  letter.body.paragraph(done ? "Your request to " + summary(*request) + " has been carried out."
                             : *request->outcome);
  return letter;
}

void MailingList::discard(std::string_view token) {
  Statement(database_, "DELETE FROM ldv_requests WHERE token = ?").with(token).run();
}

void MailingList::carry_out(const Request& request) {
  if (!request.offer) return;
  const Address& address = request.address;
  const Arguments arguments =
      form::OwnRecords(database_, address.text).keep(*request.offer, request.arguments);
  if (!request.offer->is_channel()) return;
  const Channel channel =
      require_named(database_, Thing::kChannel, list_channels(database_), request.offer->name);
  const std::int64_t id =
      SubscriptionWriter(database_).add(channel, arguments, broker_, address.id);
  Statement(database_, "UPDATE ldv_subscriptions SET requested = 1 WHERE id = ?").with(id).run();
  // A second that is the same would only bring each result twice.
  Statement(database_,
            "DELETE FROM ldv_subscriptions AS s WHERE id = ? AND EXISTS ("
            "SELECT 1 FROM ldv_subscriptions WHERE address = ? AND channel = s.channel AND "
            "arguments = s.arguments AND id < s.id)")
      .with(id, address.id)
      .run();
  Statement count(database_, "SELECT count(*) FROM ldv_subscriptions WHERE address = ?");
  if (count.with(address.id).run() > kMostSubscriptions) {
    throw form::Mistakes("An address may have " + std::to_string(kMostSubscriptions) +
                         " subscriptions.");
  }
}

// Mails may be opened in any order, and the request that was made last is the one that counts.
void MailingList::supersede_older(const Request& request, std::string_view token, Time now) {
  if (!request.offer || request.offer->tables.empty()) return;
  std::vector<std::string> tokens;
  Statement row(database_,
                "SELECT token FROM ldv_requests WHERE address = ? AND outcome IS NULL AND "
                "rowid < (SELECT rowid FROM ldv_requests WHERE token = ?)");
  for (row.with(request.address.id, token); row.step();) tokens.emplace_back(row.text(0));
  for (const std::string& other : tokens) {
    std::optional<Request> older = find_request(other, now);
    if (!older || !older->offer) continue;
    if (form::supersede(*older->offer, older->arguments, *request.offer, request.arguments) &&
        !older->offer->is_channel()) {
      older->outcome = "You have confirmed a newer request since, and that one stands.";
    }
    Statement(database_, "UPDATE ldv_requests SET arguments = ?, outcome = ? WHERE token = ?")
        .with(write_arguments(older->arguments), older->outcome, other)
        .run();
  }
}

std::int64_t MailingList::enrol(const std::string& to, const Channel& channel,
                                const Arguments& arguments, Time now) {
  const Address owner = address(to, now);
  const std::int64_t id = SubscriptionWriter(database_).add(channel, arguments, broker_, owner.id);
  Statement(database_, "UPDATE ldv_subscriptions SET requested = 0 WHERE id = ?").with(id).run();
  Statement asked(database_,
                  "SELECT 1 FROM ldv_requests WHERE address = ? AND offer = '' AND expires > ? AND "
                  "outcome IS NULL");
  if (!owner.confirmed && !asked.with(owner.id, now).run()) ask({owner}, now);
  return id;
}

std::vector<Subscription> MailingList::subscriptions(const Address& address) {
  const form::Offers all = offers();
  const std::vector<Channel>& channels = all.channels();
  std::vector<Subscription> found;
  Statement row(database_,
                "SELECT id, channel, arguments FROM ldv_subscriptions WHERE address = ?");
  Arguments arguments;
  for (row.with(address.id); row.step();) {
    const auto channel = std::ranges::find(channels, row.integer(1), &Channel::id);
    if (channel == channels.end()) continue;
    read_arguments(row.text(2), arguments);
    found.push_back(
        {row.integer(0), channel->name, summary_of(database_, all.of(*channel), arguments)});
  }
  return found;
}

void MailingList::unsubscribe(const Address& address, std::int64_t subscription) {
  Statement(database_, "DELETE FROM ldv_subscriptions WHERE address = ? AND id = ?")
      .with(address.id, subscription)
      .run();
}

void MailingList::unsubscribe_all(const Address& address) {
  Statement(database_, "DELETE FROM ldv_subscriptions WHERE address = ?").with(address.id).run();
  suspend(address);
}

void MailingList::suspend(const Address& address) {
  for (const char* statement :
       {"UPDATE ldv_addresses SET confirmed = 0 WHERE id = ?",
        "DELETE FROM ldv_notices WHERE address = ?", "DELETE FROM ldv_mails WHERE address = ?",
        "DELETE FROM ldv_requests WHERE address = ?"}) {
    Statement(database_, statement).with(address.id).run();
  }
}

bool MailingList::answer(const Address& address, Letter letter, Time now) {
  Statement(database_,
            "UPDATE ldv_addresses SET answers_until = max(answers_until, ?1) + ?2 "
            "WHERE id = ?3 AND answers_until <= ?1 + ?4")
      .with(now, kAnswerInterval, address.id, (kAnswerBurst - 1) * kAnswerInterval)
      .run();
  if (database_.changes() == 0) return false;
  post(address, std::move(letter), false, now);
  return true;
}

std::vector<std::int64_t> MailingList::due_for_results(Time now, std::int64_t most) {
  Statement row(database_,
                "SELECT id FROM ldv_addresses a WHERE id IN (SELECT address FROM ldv_notices) "
                "AND +broker = ? AND results_until <= ? AND NOT EXISTS "
                "(SELECT 1 FROM ldv_mails WHERE address = a.id AND has_results) LIMIT ?");
  std::vector<std::int64_t> ids;
  for (row.with(broker_, now + (kResultBurst - 1) * result_interval(), most); row.step();) {
    ids.push_back(row.integer(0));
  }
  return ids;
}

void MailingList::send_results(const Address& address, Letter letter, Time now) {
  Statement(database_,
            "UPDATE ldv_addresses SET results_until = max(results_until, ?) + ? WHERE id = ?")
      .with(now, result_interval(), address.id)
      .run();
  post(address, std::move(letter), true, now);
}

void MailingList::forget_old(Time now) {
  Statement(database_, "DELETE FROM ldv_requests WHERE expires <= ?").with(now).run();
  Statement(database_, "DELETE FROM ldv_sign_ins WHERE expires <= ?").with(now).run();
  Statement(
      database_,
      "DELETE FROM ldv_addresses AS a WHERE broker = ? AND max(answers_until, results_until) < ? "
      "AND NOT EXISTS (SELECT 1 FROM ldv_subscriptions WHERE address = a.id) "
      "AND id NOT IN (SELECT address FROM ldv_mails UNION ALL SELECT address FROM ldv_notices)")
      .with(broker_, now - kStrangerKept)
      .run();
}

// The message is stored whole, so that a repeat of it has the same Message-ID.
void MailingList::post(const Address& address, Letter letter, bool has_results, Time now) {
  std::vector<std::string> ways_out;
  if (!settings_.site.empty()) ways_out.push_back(settings_.site + "/unsubscribe/" + address.token);
  if (settings_.inbox) {
    ways_out.push_back("mailto:" + http::percent_encode(settings_.from, "@") +
                       "?subject=Unsubscribe%20" + address.token);
  }
  letter.body.link("Unsubscribe", ways_out.at(0));
  const std::string message = write_message(
      {.from = {settings_.from_name, settings_.from},
       .to = address.text,
       .id = random_token() + settings_.from.substr(settings_.from.find('@')),
       .date = now,
       .subject = letter.subject,
       .text = letter.body.text(),
       .html = "<!DOCTYPE html>\n<html><body>\n" + letter.body.html() + "</body></html>\n",
       .in_reply_to = letter.in_reply_to,
       .unsubscribe = ways_out});
  Statement(database_, "INSERT INTO ldv_mails VALUES (NULL, ?1, ?2, ?3, ?4, ?4, ?5)")
      .with(broker_, address.id, std::int64_t{has_results}, now, message)
      .run();
}

Time MailingList::result_interval() const {
  return from_seconds(to_seconds(kHour) / settings_.mails_per_hour);
}

}  // namespace ldv::channel::mail
