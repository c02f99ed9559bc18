// An e-mail broker's addresses: what they ask for, what they have confirmed, and what they are
// sent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "channel/form/offers.h"
#include "channel/mail/prose.h"

namespace ldv::channel::mail {

struct Address {
  std::int64_t id = 0;
  std::string text;
  std::string token;  // Whoever has it may unsubscribe the address.
  bool confirmed = false;
};

struct Letter {
  std::string subject;
  Prose body;
  std::string in_reply_to;
};

struct Subscription {
  std::int64_t id = 0;
  std::string channel;
  std::string summary;
};

struct Request {
  Address address;
  std::optional<form::Offer> offer;  // None if only the address is to be confirmed.
  Arguments arguments;
  // Once it has been confirmed: why it was not carried out, or empty.
  std::optional<std::string> outcome;
};

// Whether a mail with a link has gone out, or why not.
enum class Asked { kSent, kTooManyWaiting, kTooManyMails };

inline constexpr const char* kTooManyWaitingText =
    "Five earlier requests wait for this address to confirm them. Confirm or discard one of those, "
    "and then ask again. They lapse after two days.";

// Anyone can write any address into a form or a From header. So a request takes effect only when
// the token that was mailed to its address comes back. Every call is made in a transaction.
class MailingList {
 public:
  MailingList(store::Database& database, const Broker& broker);

  store::Database& database() const { return database_; }
  std::int64_t broker() const { return broker_; }
  const BrokerSettings& settings() const { return settings_; }
  form::Offers offers() const { return {database_, settings_}; }

  // Makes it if it is new. Throws form::Mistakes if it is no address.
  Address address(const std::string& text, Time now);
  std::optional<Address> find_address(std::string_view token);
  std::optional<Address> find_address(std::int64_t id);

  // Throws form::Mistakes if the request could not be carried out now. It changes nothing.
  void check(const Request& request);
  // Mails the address to confirm it.
  Asked ask(const Request& request, Time now, const std::string& in_reply_to = {});
  std::optional<Request> find_request(std::string_view token, Time now);
  // As in "subscribe to Jams near (Distance: 5 km)".
  std::string summary(const Request& request);
  // Carries a request out, and returns what was done or why not. A second call only returns that
  // again. Nothing if there is no request.
  std::optional<Letter> confirm(std::string_view token, Time now);
  void discard(std::string_view token);
  // For SUBSCRIBE ... FOR. Results go out once the address is confirmed.
  std::int64_t enrol(const std::string& to, const Channel& channel, const Arguments& arguments,
                     Time now);

  std::vector<Subscription> subscriptions(const Address& address);
  void unsubscribe(const Address& address, std::int64_t subscription);
  void unsubscribe_all(const Address& address);
  // Nothing more goes to it until it confirms a request.
  void suspend(const Address& address);

  // False if the address has had too many answers, and then this one is dropped.
  bool answer(const Address& address, Letter letter, Time now);
  // The addresses that have results waiting, and may be sent a mail now.
  std::vector<std::int64_t> due_for_results(Time now, std::int64_t most);
  void send_results(const Address& address, Letter letter, Time now);
  void forget_old(Time now);

 private:
  template <typename Value>
  std::optional<Address> find_by(const char* column, const Value& value);
  void carry_out(const Request& request);
  void supersede_older(const Request& request, std::string_view token, Time now);
  void post(const Address& address, Letter letter, bool has_results, Time now);
  Time result_interval() const;

  store::Database& database_;
  std::int64_t broker_;
  BrokerSettings settings_;
};

}  // namespace ldv::channel::mail
