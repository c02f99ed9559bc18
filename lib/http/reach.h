// How private a network address is.
#pragma once

#include <string>

struct sockaddr;

namespace ldv::http {

// Each is more private than the one before. As a limit, each allows those before it too.
enum class Reach {
  kPublic,
  kPrivate,  // A site's own network.
  kMachine,  // Loopback and link-local addresses.
};

inline constexpr const char* kOutOfReach =
    "the address is on a more private network than the catalogue that named it (see trusted-hosts)";

Reach reach_of(const sockaddr& address);
// The most private of a host's addresses, or kPublic if it has none. It may wait for DNS.
Reach reach_of_host(const std::string& host);
// The same from the text alone: kPublic for any name but "localhost".
Reach reach_of_literal(const std::string& host);

}  // namespace ldv::http
