// How to reach NATS, for elements and commands alike.
#pragma once

#include <string>

namespace ldv::cluster {

struct ServerOptions {
  std::string uri = "nats://127.0.0.1:4222";  // Several, with commas. It may hold a login or token.
  std::string credentials;                    // A .creds file.
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
};

}  // namespace ldv::cluster
