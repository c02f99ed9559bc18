#include "intake/post_server.h"

#include "format/json_text.h"
#include "format/limits.h"

namespace ldv::intake {
namespace {

// The rest of a body that is too large is read and thrown away, so that the client hears why.
void limit_body(SoupServerMessage* message, GBytes* /*chunk*/, gpointer /*data*/) {
  SoupMessageBody* body = soup_server_message_get_request_body(message);
  if (static_cast<std::size_t>(body->length) <= kMaxMessageBytes) return;
  soup_message_body_truncate(body);
  soup_message_body_set_accumulate(body, FALSE);
}

}  // namespace

PostServer::PostServer(Recipient& recipient, Tally& tally)
    : recipient_(recipient), tally_(tally), server_(soup_server_new(nullptr, nullptr)) {
  soup_server_add_early_handler(
      server_.get(), nullptr,
      [](SoupServer*, SoupServerMessage* message, const char*, GHashTable*, gpointer) {
        g_signal_connect(message, "got-chunk", G_CALLBACK(limit_body), nullptr);
      },
      nullptr, nullptr);
  soup_server_add_handler(
      server_.get(), nullptr,
      [](SoupServer*, SoupServerMessage* message, const char*, GHashTable*, gpointer self) {
        const Answer answer = static_cast<PostServer*>(self)->answer(message);
        soup_server_message_set_status(message, answer.status, nullptr);
        // libsoup closes a connection that it was handed after one answer, without saying so.
        soup_message_headers_replace(soup_server_message_get_response_headers(message),
                                     "Connection", "close");
        soup_server_message_set_response(message, "application/json", SOUP_MEMORY_COPY,
                                         answer.json.data(), answer.json.size());
      },
      this, nullptr);
}

PostServer::~PostServer() { soup_server_disconnect(server_.get()); }

void PostServer::adopt(GSocket* socket) {
  const Handle<GSocketAddress> local(g_socket_get_local_address(socket, nullptr));
  const Handle<GSocketAddress> remote(g_socket_get_remote_address(socket, nullptr));
  if (!local || !remote) return;  // The client has gone.
  const Handle<GSocketConnection> stream(g_socket_connection_factory_create_connection(socket));
  soup_server_accept_iostream(server_.get(), G_IO_STREAM(stream.get()), local.get(), remote.get(),
                              nullptr);
}

PostServer::Answer PostServer::answer(SoupServerMessage* message) {
  if (soup_server_message_get_method(message) != std::string_view("POST")) {
    soup_message_headers_replace(soup_server_message_get_response_headers(message), "Allow",
                                 "POST");
    return refuse(SOUP_STATUS_METHOD_NOT_ALLOWED, "readings are sent with POST.");
  }
  // Or any page that the user opens could write to a port on their own machine.
  if (soup_message_headers_get_one(soup_server_message_get_request_headers(message), "Origin")) {
    return refuse(SOUP_STATUS_FORBIDDEN, "web pages may not send readings.");
  }
  SoupMessageBody* body = soup_server_message_get_request_body(message);
  if (!soup_message_body_get_accumulate(body)) {
    return refuse(SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE, "the body is larger than the limit of " +
                                                            format::in_mebibytes(kMaxMessageBytes) +
                                                            ". Send it in parts.");
  }
  try {
    return {SOUP_STATUS_OK,
            recipient_.take_post({body->data, static_cast<std::size_t>(body->length)}) + '\n'};
  } catch (const Error& error) {
    const bool passing = error.kind() == Error::Kind::kWrite;
    return refuse(passing ? SOUP_STATUS_SERVICE_UNAVAILABLE : SOUP_STATUS_BAD_REQUEST,
                  error.what());
  } catch (const std::exception& error) {
    return refuse(SOUP_STATUS_BAD_REQUEST, error.what());
  }
}

PostServer::Answer PostServer::refuse(unsigned status, const std::string& reason) {
  tally_.drop("bad-request", [&] { return "a request was refused: " + reason; });
  std::string json = "{\"error\":";
  format::append_json_string(json, reason);
  return {status, json + "}\n"};
}

}  // namespace ldv::intake
