#include "http/post_server.h"

#include "format/json/json_writer.h"
#include "format/limits.h"

namespace ldv::http {

PostServer::PostServer(Recipient& recipient, Tally& tally)
    : recipient_(recipient),
      tally_(tally),
      reception_(kMaxMessageBytes, [this](SoupServerMessage* message, auto body) {
        const Answer given = answer(message, body);
        soup_server_message_set_status(message, given.status, nullptr);
        soup_server_message_set_response(message, "application/json", SOUP_MEMORY_COPY,
                                         given.json.data(), given.json.size());
      }) {}

PostServer::Answer PostServer::answer(SoupServerMessage* message,
                                      std::optional<std::string_view> body) {
  if (soup_server_message_get_method(message) != std::string_view("POST")) {
    soup_message_headers_replace(soup_server_message_get_response_headers(message), "Allow",
                                 "POST");
    return refuse(SOUP_STATUS_METHOD_NOT_ALLOWED, "readings are sent with POST.");
  }
  // Or any page that the user opens could write to a port on their own machine.
  if (soup_message_headers_get_one(soup_server_message_get_request_headers(message), "Origin")) {
    return refuse(SOUP_STATUS_FORBIDDEN, "web pages may not send readings.");
  }
  if (!body) {
    return refuse(SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE, "the body is larger than the limit of " +
                                                            in_mebibytes(kMaxMessageBytes) +
                                                            ". Send it in parts.");
  }
  try {
    return {SOUP_STATUS_OK, recipient_.take_post(*body) + '\n'};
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
  return {status, format::Json::object().add("error", reason).line()};
}

}  // namespace ldv::http
