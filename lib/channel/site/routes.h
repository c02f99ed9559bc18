// What each address of a broker's site does.
#pragma once

#include "channel/site/pages.h"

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
  // `fields` are the body of a POST, or else the query.
  Page find_page(std::string_view folder, std::string_view rest, bool posts, http::Query& fields,
                 Time now);
  http::ServerResponse results(const std::string& id);
  Page read(const std::string& id);
  Page ask(const form::Offers& offers, const form::Offer& offer, bool posts, http::Query& fields,
           Time now);
  Page confirm(const std::string& token, bool posts, http::Query& fields, Time now);
  Page unsubscribe(const std::string& token, bool posts, http::Query& fields);

  store::Database& database_;
  mail::MailingList list_;
};

}  // namespace ldv::channel::site
