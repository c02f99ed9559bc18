#include "http/http_reception.h"

#include <exception>
#include <utility>

#include "http/request_stream.h"

namespace ldv::http {
namespace {

constexpr const char* kSocketKey = "ldv-socket";

}  // namespace

HttpReception::HttpReception(MayHold may_hold, Handler handler)
    : may_hold_(std::move(may_hold)),
      handler_(std::move(handler)),
      soup_(soup_server_new("raw-paths", TRUE, nullptr)) {
  soup_server_add_early_handler(
      soup_.get(), nullptr,
      [](SoupServer*, SoupServerMessage* message, const char*, GHashTable*, gpointer self) {
        g_signal_connect(message, "got-chunk", G_CALLBACK(limit_body), self);
      },
      this, nullptr);
  soup_server_add_handler(
      soup_.get(), nullptr,
      [](SoupServer*, SoupServerMessage* message, const char*, GHashTable*, gpointer self) {
        static_cast<HttpReception*>(self)->handle(message);
      },
      this, nullptr);
}

HttpReception::~HttpReception() { soup_server_disconnect(soup_.get()); }

void HttpReception::adopt(GSocket* socket) {
  const Handle<GSocketAddress> local(g_socket_get_local_address(socket, nullptr));
  const Handle<GSocketAddress> remote(g_socket_get_remote_address(socket, nullptr));
  if (!local || !remote) return;  // The client has gone.
  // Of a connection that it is handed, libsoup gives back the addresses but not the socket.
  g_object_set_data(G_OBJECT(local.get()), kSocketKey, socket);
  soup_server_accept_iostream(soup_.get(), request_stream(socket).get(), local.get(), remote.get(),
                              nullptr);
}

GSocket* HttpReception::socket_of(SoupServerMessage* message) {
  return static_cast<GSocket*>(
      g_object_get_data(G_OBJECT(soup_server_message_get_local_address(message)), kSocketKey));
}

// The rest of a body that is too large is read and thrown away, so that the client hears why.
void HttpReception::limit_body(SoupServerMessage* message, GBytes* /*chunk*/, HttpReception* self) {
  SoupMessageBody* body = soup_server_message_get_request_body(message);
  if (!soup_message_body_get_accumulate(body)) return;
  if (self->may_hold_(socket_of(message), static_cast<std::size_t>(body->length))) return;
  soup_message_body_set_accumulate(body, FALSE);
  soup_message_body_truncate(body);
}

void HttpReception::handle(SoupServerMessage* message) {
  // libsoup would cut any answer to the range, whatever If-Range says, though the next may differ.
  soup_message_headers_remove(soup_server_message_get_request_headers(message), "Range");
  // It closes a connection that it was handed after one answer, without saying so.
  soup_message_headers_replace(soup_server_message_get_response_headers(message), "Connection",
                               "close");
  SoupMessageBody* body = soup_server_message_get_request_body(message);
  try {
    handler_(message, soup_message_body_get_accumulate(body)
                          ? std::optional(std::string_view(body->data, body->length))
                          : std::nullopt);
  } catch (const std::exception&) {
    soup_server_message_set_status(message, SOUP_STATUS_INTERNAL_SERVER_ERROR, nullptr);
  }
}

void respond(SoupServerMessage* message, const ServerResponse& response) {
  SoupMessageHeaders* headers = soup_server_message_get_response_headers(message);
  soup_server_message_set_status(message, response.code, nullptr);
  soup_message_headers_replace(headers, "Content-Type", response.type.c_str());
  for (const auto& [name, value] : response.headers) {
    soup_message_headers_replace(headers, name, value.c_str());
  }
  if (response.body.empty()) return;
  soup_message_body_append(soup_server_message_get_response_body(message), SOUP_MEMORY_COPY,
                           response.body.data(), response.body.size());
}

}  // namespace ldv::http
