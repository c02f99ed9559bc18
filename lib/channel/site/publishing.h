// The pages on which publishers sign in, and keep their own records.
//
//   publish                  Mails a link to
//   publish/TOKEN            their records, from which they get to
//   publish/TOKEN/DATASET    the form for a new one, or for the one whose key is in the query.
#pragma once

#include "channel/form/own_records.h"
#include "channel/site/inputs.h"
#include "channel/site/pages.h"

namespace ldv::channel::site {

// For one request. Posting a form twice does what posting it once does.
class Publishing {
 public:
  Publishing(mail::MailingList& list, Time now);

  // `path` is what follows publish/, with its escapes. `fields` are the body of a POST, or else the
  // query.
  Page answer(std::string_view path, bool posts, http::Query& fields);

 private:
  Page sign_in(bool posts, http::Query& fields);
  bool resume(std::string_view token);
  Page edit(const form::Offer& offer, bool posts, http::Query& fields);
  Page overview(const std::string& folder, const std::string& above);
  std::string write_record(const std::string& path, const form::Offer& offer,
                           const Arguments& record);
  form::OwnRecords records() const { return {database_, publisher_}; }

  mail::MailingList& list_;
  store::Database& database_;
  Time now_;
  form::Offers offers_;
  std::vector<form::Offer> publications_;
  std::string token_;
  std::string publisher_;
};

}  // namespace ldv::channel::site
