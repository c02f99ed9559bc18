// How a view server is set up.
#pragma once

#include <cstdint>
#include <string>

namespace ldv::server {

struct Options {
  std::string host = "127.0.0.1";
  int port = 8080;
  std::string token;
  bool is_public = false;
  double max_ttl = 3600;
  std::string overrides;
  std::string state_dir;
  std::string name;  // The element's, for its file there.
  std::string tiles;
  std::string tiles_credit;
  std::string history;
  std::string timezone;
  unsigned max_clients = 4096;
  unsigned max_views = 1000;
  // For the readings held, for the clients' windows, and for the pictures: each.
  std::uint64_t max_bytes = std::uint64_t{1} << 30;
};

}  // namespace ldv::server
