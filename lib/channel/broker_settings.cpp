#include "channel/broker_settings.h"

#include "channel/mail/message.h"
#include "format/record.h"
#include "http/assets.h"
#include "http/request.h"

namespace ldv::channel {
namespace {

void read_site(OptionReader& reader, BrokerSettings& settings) {
  const std::string site = reader.take("site");
  const std::string listen = reader.take("listen");
  if (site.empty()) {
    if (!listen.empty()) reader.require("site", "https://alerts.example.org");
    return;
  }
  const http::Url url = http::Url::parse(site);
  if (!url.is_http() || url.host.empty() || !url.query.empty() || !url.login.empty() ||
      std::ranges::any_of(site, [](char c) { return c <= ' ' || c == '<' || c == '>'; })) {
    refuse_option("site", site, "Write the address of the pages, as in http://127.0.0.1:8081.");
  }
  settings.site = site.substr(0, site.find_last_not_of('/') + 1);
  if (listen.empty() && url.port.empty()) reader.require("listen", "127.0.0.1:8081");
  settings.listen = read_endpoint("listen", listen.empty() ? url.port : listen);
}

void read_publishers(OptionReader& reader, BrokerSettings& settings) {
  settings.published = reader.take_list("published");
  for (const std::string& text : reader.take_list("publishers")) {
    const std::optional<mail::Mailbox> mailbox = mail::read_mailbox(text);
    if (!mailbox) refuse_option("publishers", text, "Write e-mail addresses, with commas.");
    settings.publishers.push_back(mailbox->address);
  }
  if (settings.publishers.empty()) return;
  if (settings.published.empty()) reader.require("published", "Stations, Openings");
  if (settings.site.empty()) reader.require("site", "https://alerts.example.org");
}

void read_mail(OptionReader& reader, BrokerSettings& settings) {
  const std::string from = reader.require("from", "Alerts <alerts@example.org>");
  const std::optional<mail::Mailbox> sender = mail::read_mailbox(from);
  if (!sender) refuse_option("from", from, "Write one address, as in Alerts <alerts@example.org>.");
  settings.from = sender->address;
  settings.from_name = sender->name;
  if (const std::string inbox = reader.take("inbox"); !inbox.empty()) {
    http::Url url = http::Url::parse(inbox);
    if ((url.scheme != "imap" && url.scheme != "imaps") || url.host.empty()) {
      refuse_option("inbox", inbox, "Write imaps://USER@HOST/INBOX, or imap://.");
    }
    if (url.path.size() <= 1) url.path = "/INBOX";
    settings.inbox = std::move(url);
  }
  settings.password_file = reader.take("password-file");
  settings.mails_per_hour = reader.take_positive("mails-per-hour", settings.mails_per_hour);
  settings.channels = reader.take_list("channels");
  settings.datasets = reader.take_list("datasets");
  read_publishers(reader, settings);
  settings.tiles = reader.take("tiles");
  settings.tiles_credit = reader.take("tiles-credit");
  http::site_of_tiles(settings.tiles);
  reader.finish();
  if (settings.site.empty() && !settings.inbox) {
    throw Error(Error::Kind::kSetting,
                "people could neither confirm nor unsubscribe. Give the broker a \"site\", an "
                "\"inbox\", or both.");
  }
}

}  // namespace

BrokerKind kind_of(const Broker& broker) {
  const http::Url url = http::Url::parse(broker.uri);
  if (url.is_http()) return BrokerKind::kHttp;
  if (url.scheme == "tcp") return BrokerKind::kSocket;
  if (url.scheme == "smtp" || url.scheme == "smtps") return BrokerKind::kMail;
  throw Error(Error::Kind::kSetting,
              "the broker's address " + format::excerpt(http::redact(broker.uri)) +
                  " starts with none of http://, https://, tcp://, smtp:// and smtps://.");
}

BrokerSettings read_broker_settings(const Broker& broker) {
  BrokerSettings settings{.kind = kind_of(broker), .url = http::Url::parse(broker.uri)};
  const bool by_socket = settings.kind == BrokerKind::kSocket;
  if (settings.url.host.empty() || (by_socket && settings.url.port.empty())) {
    throw Error(Error::Kind::kSetting, "the broker's address " +
                                           format::excerpt(http::redact(broker.uri)) +
                                           " needs a host" + (by_socket ? " and a port." : "."));
  }
  if (!settings.url.port.empty()) read_endpoint("AT", settings.url.server());
  OptionReader reader(broker.options);
  settings.timeout = from_seconds(reader.take_positive("timeout", to_seconds(settings.timeout)));
  settings.retention =
      from_seconds(reader.take_positive("retention", to_seconds(settings.retention)));
  if (!by_socket) settings.ca_file = reader.take("ca-file");
  read_site(reader, settings);
  if (settings.kind == BrokerKind::kHttp)
    settings.headers = http::parse_headers(reader.take("headers"));
  if (settings.kind == BrokerKind::kMail) read_mail(reader, settings);
  reader.finish();
  return settings;
}

}  // namespace ldv::channel
