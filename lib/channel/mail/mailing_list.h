// An e-mail broker's addresses: what they ask for, what they have confirmed, and what they are
// sent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "channel/mail/offers.h"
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
  std::string arguments;  // In words.

  std::string summary() const {
    return arguments.empty() ? channel : channel + " (" + arguments + ")";
  }
};

struct Request {
  Address address;
  std::optional<Offer> offer;  // None if only the address is to be confirmed.
  Arguments arguments;

  // As in "subscribe to JamsNear (km = 5)".
  std::string summary() const;
};

// Anyone can write any address into a form or a From header. So a request takes effect only when
// the token that was mailed to its address comes back. Every call is made in a transaction.
class MailingList {
 public:
  MailingList(store::Database& database, const Broker& broker);

  const BrokerSettings& settings() const { return settings_; }
  std::vector<Offer> offers() const { return list_offers(database_, settings_); }

  // Makes it if it is new. Throws an error that is fit to be shown if it is no address.
  Address address(const std::string& text, Time now);
  std::optional<Address> find_address(std::string_view token);
  std::optional<Address> find_address(std::int64_t id);

  // Mails the address to confirm it, unless the address has had too many such mails.
  void ask(const Request& request, Time now, const std::string& in_reply_to = {});
  std::optional<Request> find_request(std::string_view token, Time now);
  // Carries a request out, and returns what was done or why not. Nothing if there is no request.
  std::optional<Letter> confirm(std::string_view token, Time now);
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
  void subscribe(const Request& request);
  void post(const Address& address, Letter letter, bool has_results, Time now);
  Time result_interval() const;

  store::Database& database_;
  std::int64_t broker_;
  BrokerSettings settings_;
};

}  // namespace ldv::channel::mail
