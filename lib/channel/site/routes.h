// What each address of a broker's site does.
#pragma once

#include "channel/mail/mailing_list.h"
#include "http/exchange.h"

namespace ldv::channel::site {

http::ServerResponse unavailable();

// A GET changes nothing, since mail filters follow links. There are no cookies: the token in a link
// is all the proof that there is.
class Routes {
 public:
  Routes(store::Database& database, const Broker& broker)
      : database_(database), list_(database, broker) {}

  const BrokerSettings& settings() const { return list_.settings(); }
  // Throws if the database cannot be used.
  http::ServerResponse answer(const http::ServerRequest& request, Time now);

 private:
  http::ServerResponse route(const http::ServerRequest& request, Time now);
  http::ServerResponse results(const std::string& id, bool for_people);
  http::ServerResponse form(const mail::Offer& offer, http::Query* posted, Time now);
  http::ServerResponse confirm(const std::string& token, bool posted, Time now);
  http::ServerResponse unsubscribe(const std::string& token, http::Query* posted);

  store::Database& database_;
  mail::MailingList list_;
};

}  // namespace ldv::channel::site
