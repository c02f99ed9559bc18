#include "tests/lib/channel/office.h"

#include <absl/strings/str_replace.h>

#include "channel/catalog.h"
#include "channel/mail/commands.h"
#include "tests/support/test.h"

namespace ldv::channel {

std::string all_between(const std::string& text, const std::string& before, char after) {
  std::string found;
  for (std::size_t at = 0; (at = text.find(before, at)) != std::string::npos;) {
    at += before.size();
    found += (found.empty() ? "" : " ") + text.substr(at, text.find(after, at) - at);
  }
  return absl::StrReplaceAll(found, {{"&#34;", "\""}, {"&#39;", "'"}, {"\r", ""}});
}

Office::Office(const std::string& statements, const std::string& options) {
  bench.sql(statements);
  declare_broker(options);
}

void Office::declare_broker(const std::string& options) {
  bench.sql(R"(CREATE OR REPLACE BROKER Mail AT "smtp://127.0.0.1:1" WITH {
    "from": "alerts@example.org", "inbox": "imap://127.0.0.1:1", "site": "http://127.0.0.1:2",
    "mails-per-hour": 6, )" +
            options + "}");
  const Broker broker = list_brokers(database_).back();
  notices_.reset();
  list_ = std::make_unique<mail::MailingList>(database_, broker);
  notices_ = std::make_unique<mail::Notices>(
      *list_, 60 * kSecond, [this](const std::string& text) { bench.warnings.push_back(text); });
  routes_ = std::make_unique<site::Routes>(database_, broker);
}

Office::Mails Office::send(const std::string& subject, const std::string& body,
                           const std::string& headers) {
  store::Transaction transaction(database_);
  mail::obey(*list_, headers + "\r\nSubject: " + subject + "\r\n\r\n" + body, bench.now);
  transaction.commit();
  return take_mails();
}

std::string Office::confirmed(const std::string& subject, const std::string& body,
                              const std::string& headers) {
  const mail::Incoming answer = send(subject, body, headers).at(0);
  if (!answer.subject.starts_with("Please confirm")) return answer.text;
  return send("Re: " + answer.subject, "yes", headers).at(0).text;
}

std::string Office::get(const std::string& path, const std::string& query) {
  return answer({.path = path, .query = http::Query(query)});
}

std::string Office::post(const std::string& path, const Fields& fields) {
  std::string body;
  for (const auto& [name, value] : fields)
    body.append(http::percent_encode(name) + '=').append(http::percent_encode(value) + '&');
  return answer({.method = "POST", .path = path, .body = body});
}

std::string Office::link_for(const std::string& path, const Fields& fields) {
  const std::string page = post(path, fields);
  const Mails mails = take_mails();
  if (mails.size() != 1) test::fail(__FILE__, __LINE__, page);
  const std::string links = all_between(mails[0].text, "http://127.0.0.1:2", '\n');
  return links.substr(0, links.find(' '));
}

std::string Office::mistakes_in(const std::string& path, const Fields& fields) {
  const std::string page = post(path, fields);
  if (code < 400 || !take_mails().empty()) test::fail(__FILE__, __LINE__, page);
  std::string said;
  for (int i = 0; i < 9; ++i)
    said += all_between(page, "id=\"mistake-" + std::to_string(i) + "\">", '<');
  return said;
}

Office::Mails Office::run(const std::string& statements) {
  bench.sql(statements);
  for (const Channel& channel : list_channels(database_)) bench.run(channel.name);
  return write_mails();
}

Office::Mails Office::write_mails() {
  while (notices_->file_next_batch() || notices_->write_mails(bench.now)) {
  }
  return take_mails();
}

Office::Mails Office::take_mails() {
  Mails mails;
  for (store::Statement row(database_, "DELETE FROM ldv_mails RETURNING message"); row.step();)
    mails.push_back(mail::read_message(last = row.text(0)));
  return mails;
}

std::string Office::answer(const http::ServerRequest& request) {
  const http::ServerResponse response = routes_->answer(request, bench.now);
  code = response.code;
  return response.body;
}

}  // namespace ldv::channel
