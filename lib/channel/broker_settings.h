// The address and options of a broker.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "channel/options.h"
#include "http/url.h"

namespace ldv::channel {

enum class BrokerKind { kHttp, kSocket, kMail };

struct BrokerSettings {
  BrokerKind kind = BrokerKind::kHttp;
  http::Url url;
  Time timeout = 10 * kSecond;
  Time retention = kSecond * 86'400 * 7;  // Of results that cannot be delivered.
  std::string ca_file;
  // Where people and brokers reach our pages, with no slash at the end, and where we serve them.
  std::string site;
  std::optional<Endpoint> listen;

  std::vector<std::string> headers;  // For HTTP.

  // For e-mail.
  std::string from;  // The bare address.
  std::string from_name;
  std::optional<http::Url> inbox;
  std::string password_file;
  double mails_per_hour = 12;
  std::vector<std::string> channels;    // Those that people are offered. Empty for all.
  std::vector<std::string> datasets;    // Those in which people may keep a record.
  std::vector<std::string> published;   // Those in which `publishers` may.
  std::vector<std::string> publishers;  // Bare addresses.
  std::string tiles;                    // Of the map on which a place is chosen.
  std::string tiles_credit;
};

// These throw if something is wrong.
BrokerKind kind_of(const Broker& broker);
BrokerSettings read_broker_settings(const Broker& broker);

}  // namespace ldv::channel
