// All that a user can say about a set of cameras, to the element and to the command alike.
#pragma once

#include <string>

#include "camera/polling/poll.h"
#include "camera/roster.h"

namespace ldv::camera {

// Durations are seconds.
struct Options : RosterOptions {
  double interval = 30;
  double timeout = 10;
  double sample = 5;
  double sample_above = -1;
  bool continuous = false;
  double reload = 0;
  std::string user;
  std::string password;
  std::string headers;
  std::string ca_file;
  bool tls_verify = true;
  std::string record_dir;
  std::string start_time;
  std::string timezone = "UTC";

  http::TlsOptions tls() const { return {tls_verify, ca_file}; }
  PollRules poll_rules() const {
    return {from_seconds(timeout), from_seconds(sample),        sample_above, continuous,
            {user, password},      http::parse_headers(headers)};
  }
  http::Request catalog_request() const {
    return {.login = {user, password},
            .headers = http::parse_headers(headers),
            .timeout = from_seconds(timeout)};
  }
};

}  // namespace ldv::camera
