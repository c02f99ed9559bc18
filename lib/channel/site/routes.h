// What each address of a broker's site does.
#pragma once

#include "channel/mail/desk.h"
#include "server/exchange.h"

namespace ldv::channel::site {

server::Response unavailable();

// A GET changes nothing, since mail filters follow links. There are no cookies: the token in a link
// is all the proof that there is.
class Routes {
 public:
  Routes(store::Database& database, const Broker& broker)
      : database_(database), desk_(database, broker) {}

  const BrokerSettings& settings() const { return desk_.settings(); }
  // Throws if the database cannot be used.
  server::Response answer(const server::Request& request, Time now);

 private:
  server::Response route(const server::Request& request, Time now);
  server::Response results(const std::string& id, bool for_people);
  server::Response form(const mail::Offer& offer, server::Query* posted, Time now);
  server::Response confirm(const std::string& token, bool posted, Time now);
  server::Response unsubscribe(const std::string& token, server::Query* posted);

  store::Database& database_;
  mail::Desk desk_;
};

}  // namespace ldv::channel::site
