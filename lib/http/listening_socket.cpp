#include "http/listening_socket.h"

#include <sys/socket.h>

#include "core/error.h"

namespace ldv::http {
namespace {

Handle<GInetAddress> address_of(const std::string& host, Failure& failure) {
  if (GInetAddress* numeric = g_inet_address_new_from_string(host.c_str())) {
    return Handle<GInetAddress>(numeric);
  }
  const Handle<GResolver> resolver(g_resolver_get_default());
  GList* found = g_resolver_lookup_by_name(resolver.get(), host.c_str(), nullptr, failure.slot());
  Handle<GInetAddress> chosen;
  for (GList* entry = found; entry != nullptr; entry = entry->next) {
    Handle<GInetAddress> address(static_cast<GInetAddress*>(entry->data));
    // Clients that are told "localhost" all try 127.0.0.1, but not all ::1.
    const bool is_ipv4 = g_inet_address_get_family(address.get()) == G_SOCKET_FAMILY_IPV4;
    if (!chosen || is_ipv4) chosen = std::move(address);
  }
  g_list_free(found);
  return chosen;
}

}  // namespace

Handle<GSocket> listen_on(const std::string& host, int port) {
  register_socket_types();
  Failure failure;
  if (const auto address = address_of(host, failure)) {
    Handle<GSocket> socket(g_socket_new(g_inet_address_get_family(address.get()),
                                        G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP,
                                        failure.slot()));
    const Handle<GSocketAddress> place(g_inet_socket_address_new(address.get(), port));
    if (socket) {
      g_socket_set_blocking(socket.get(), FALSE);
      g_socket_set_listen_backlog(socket.get(), SOMAXCONN);
      if (g_socket_bind(socket.get(), place.get(), TRUE, failure.slot()) &&
          g_socket_listen(socket.get(), failure.slot())) {
        return socket;
      }
    }
  }
  throw Error(Error::Kind::kRead, "cannot listen on " + host + " port " + std::to_string(port) +
                                      ": " + failure.message() + ". Set another host or port.");
}

}  // namespace ldv::http
