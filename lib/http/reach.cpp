#include "http/reach.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdint>

namespace ldv::http {
namespace {

Reach reach_of_v4(const std::uint8_t* bytes) {
  const int first = bytes[0];
  const int second = bytes[1];
  if (first == 127 || first == 0 || (first == 169 && second == 254)) return Reach::kMachine;
  const bool is_private = first == 10 || (first == 172 && (second & 0xf0) == 16) ||
                          (first == 192 && second == 168) ||
                          (first == 100 && (second & 0xc0) == 64) || first >= 224;
  return is_private ? Reach::kPrivate : Reach::kPublic;
}

Reach reach_of_v6(const in6_addr& address) {
  if (IN6_IS_ADDR_V4MAPPED(&address)) return reach_of_v4(&address.s6_addr[12]);
  if (IN6_IS_ADDR_LOOPBACK(&address) || IN6_IS_ADDR_UNSPECIFIED(&address) ||
      IN6_IS_ADDR_LINKLOCAL(&address)) {
    return Reach::kMachine;
  }
  return address.s6_addr[0] >= 0xfc ? Reach::kPrivate : Reach::kPublic;
}

Reach look_up(const std::string& host, int flags) {
  if (host == "localhost" || host.ends_with(".localhost")) return Reach::kMachine;
  const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  addrinfo hints{};
  hints.ai_flags = flags;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(bare.c_str(), nullptr, &hints, &found) != 0) return Reach::kPublic;
  Reach reach = Reach::kPublic;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    reach = std::max(reach, reach_of(*entry->ai_addr));
  }
  freeaddrinfo(found);
  return reach;
}

}  // namespace

Reach reach_of(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    const in_addr& v4 = reinterpret_cast<const sockaddr_in&>(address).sin_addr;
    return reach_of_v4(reinterpret_cast<const std::uint8_t*>(&v4));
  }
  if (address.sa_family != AF_INET6) return Reach::kMachine;
  return reach_of_v6(reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
}

Reach reach_of_host(const std::string& host) { return look_up(host, 0); }

Reach reach_of_literal(const std::string& host) { return look_up(host, AI_NUMERICHOST); }

}  // namespace ldv::http
