#include "intake/post_server.h"

#include <utility>

#include "format/json_text.h"
#include "format/limits.h"
#include "format/parser.h"
#include "intake/gathering.h"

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

PostServer::PostServer(format::ParseOptions options, Tally& tally, ReadingsBuilder& readings)
    : options_(std::move(options)),
      tally_(tally),
      readings_(readings),
      server_(soup_server_new(nullptr, nullptr)) {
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
    return read_body({body->data, static_cast<std::size_t>(body->length)});
  } catch (const std::exception& error) {
    return refuse(SOUP_STATUS_BAD_REQUEST, error.what());
  }
}

PostServer::Answer PostServer::read_body(std::string_view body) {
  std::string warning;
  Tally skipped([&](const std::string& message) {
    if (warning.empty()) warning = message;
  });
  // Nothing of a refused request is taken, so that the client may send it again.
  ReadingsBuilder parsed;
  format::Parser(options_, false, skipped, gather_into(parsed)).read_document(body);
  const ReadingBatch batch = parsed.take();
  gather_into(readings_).on_readings(batch);

  for (const auto& [cause, count] : skipped.counts()) {
    tally_.drop(
        cause, [&] { return "in a POST, " + warning; }, count);
  }
  std::string json = "{\"readings\":" + std::to_string(batch.size());
  if (!warning.empty()) format::append_json_member(json, "warning", warning);
  return {SOUP_STATUS_OK, json + "}\n"};
}

PostServer::Answer PostServer::refuse(unsigned status, const std::string& reason) {
  tally_.drop("bad-request", [&] { return "a request was refused: " + reason; });
  std::string json = "{\"error\":";
  format::append_json_string(json, reason);
  return {status, json + "}\n"};
}

}  // namespace ldv::intake
