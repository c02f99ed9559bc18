#include "http/http_server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include <algorithm>

namespace ldv::http {
namespace {

constexpr std::size_t kMaxBodyBytes = 64 << 10;
constexpr guint kIdleSeconds = 30;
constexpr guint kAskAgainMilliseconds = 10;
constexpr std::size_t kShortConnections = 512;
// Left to the rest of the process: cameras, files, other elements.
constexpr rlim_t kOtherDescriptors = 256;

// The limit on descriptors is the program's to raise, not a library's.
std::size_t room_for(std::size_t connections) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min(connections, limit.rlim_cur - std::min(kOtherDescriptors, limit.rlim_cur / 2));
}

// Gives a GObject a C++ object, which goes when it does.
template <typename T>
T* attach(gpointer object, const char* key, T value) {
  auto* held = new T(std::move(value));
  g_object_set_data_full(G_OBJECT(object), key, held,
                         [](gpointer data) { delete static_cast<T*>(data); });
  return held;
}

// libsoup itself refuses a request that it cannot parse, with whatever body the response has by
// then. So each starts out with one, which goes once its header has been understood.
void prepare_refusal(SoupServer* /*server*/, SoupServerMessage* message, gpointer /*data*/) {
  static const ServerResponse refusal = error_response(
      kBadRequest,
      "the request is not valid HTTP. In a URL, write % as %25 and a space as %20: f2=top:20%25.");
  soup_message_headers_replace(soup_server_message_get_response_headers(message), "Content-Type",
                               refusal.type.c_str());
  soup_message_body_append(soup_server_message_get_response_body(message), SOUP_MEMORY_STATIC,
                           refusal.body.data(), refusal.body.size());
  void (*withdraw)(SoupServerMessage*, gpointer) = [](SoupServerMessage* understood, gpointer) {
    soup_message_body_truncate(soup_server_message_get_response_body(understood));
  };
  g_signal_connect(message, "got-headers", G_CALLBACK(withdraw), nullptr);
}

ServerRequest request_of(SoupServerMessage* message, std::string_view body) {
  const auto text = [](const char* maybe) { return maybe == nullptr ? "" : maybe; };
  SoupMessageHeaders* headers = soup_server_message_get_request_headers(message);
  const auto header = [&](const char* name) {
    return text(soup_message_headers_get_one(headers, name));
  };
  GUri* uri = soup_server_message_get_uri(message);
  return {.method = soup_server_message_get_method(message),
          .path = g_uri_get_path(uri),
          .query = Query(text(g_uri_get_query(uri))),
          .host = header("Host"),
          .origin = header("Origin"),
          .authorization = header("Authorization"),
          .if_none_match = text(soup_message_headers_get_list(headers, "If-None-Match")),
          .body = std::string(body)};
}

void turn_away(GSocket* socket) {
  const std::string answer =
      "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\n"
      "Connection: close\r\n\r\n" +
      error_response(kUnavailable, "the server has too many connections. Try later.").body;
  g_socket_send(socket, answer.data(), answer.size(), nullptr, nullptr);
}

}  // namespace

std::size_t room_for_streams(std::size_t wanted) {
  constexpr std::size_t kKeptForRequests = 64;
  const std::size_t room = room_for(wanted + kKeptForRequests);
  return std::min(wanted, room - std::min(kKeptForRequests, room / 2));
}

HttpServer::HttpServer(Handle<GSocket> listening, std::size_t max_streams, Tally& tally,
                       Answer answer)
    : tally_(tally),
      answer_(std::move(answer)),
      max_connections_(room_for(max_streams + kShortConnections)),
      listening_(std::move(listening)),
      streams_(tally),
      reception_([](GSocket*, std::size_t bytes) { return bytes <= kMaxBodyBytes; },
                 std::bind_front(&HttpServer::handle, this)) {
  g_signal_connect(reception_.soup(), "request-started", G_CALLBACK(prepare_refusal), nullptr);
  tick();
}

HttpServer::~HttpServer() { streams_.close(); }

// libsoup's own listener has no limit, and stops for good when descriptors run out.
void HttpServer::tick() {
  streams_.flush();
  if (accepting_) return;
  const GSocketSourceFunc call = [](GSocket*, GIOCondition, gpointer self) -> gboolean {
    static_cast<HttpServer*>(self)->accept();
    return G_SOURCE_CONTINUE;
  };
  accepting_ = watch_socket(listening_.get(), G_IO_IN, call, this);
}

// One at a time, so that a crowd of newcomers does not hold up the events of those who are in.
void HttpServer::accept() {
  Failure failure;
  const Handle<GSocket> socket(g_socket_accept(listening_.get(), nullptr, failure.slot()));
  if (!socket) {
    if (!failure.would_block()) accepting_.reset();
    return;
  }
  g_socket_set_blocking(socket.get(), FALSE);
  if (connections() < max_connections_) return await_request(socket.get());
  tally_.drop("refused-client", [&] {
    return "a client was refused, since there are " + std::to_string(max_connections_) +
           " connections. Raise max-clients, and ulimit -n with it.";
  });
  turn_away(socket.get());
}

void HttpServer::await_request(GSocket* socket) {
  g_socket_set_timeout(socket, kIdleSeconds);
  g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
  attach(socket, "ldv-count", connections_);
  const GSocketSourceFunc call = [](GSocket* ready, GIOCondition, gpointer data) -> gboolean {
    auto& self = *static_cast<HttpServer*>(data);
    if (g_socket_get_available_bytes(ready) > 0) self.reception_.adopt(ready);
    self.silent_.erase(ready);
    return G_SOURCE_REMOVE;
  };
  silent_[socket] = watch_socket(socket, G_IO_IN, call, this);
}

void HttpServer::handle(SoupServerMessage* message, std::optional<std::string_view> body) {
  ServerResponse response =
      body ? answer_(request_of(message, *body))
           : error_response(kTooLarge,
                            "the body is larger than " + std::to_string(kMaxBodyBytes) + " bytes.");
  response.later ? put_off(message, std::move(response.later)) : send(message, std::move(response));
}

// Their successors came with libsoup 3.2.
G_GNUC_BEGIN_IGNORE_DEPRECATIONS

void HttpServer::put_off(SoupServerMessage* message, std::function<ServerResponse()> answer) {
  soup_server_pause_message(reception_.soup(), message);
  waiting_.push_back({own(SOUP_SERVER_MESSAGE(g_object_ref(message))), std::move(answer)});
  const GSourceFunc call = [](gpointer self) -> gboolean {
    static_cast<HttpServer*>(self)->answer_waiting();
    return G_SOURCE_CONTINUE;
  };
  if (!asking_again_) {
    asking_again_ = attach_source(g_timeout_source_new(kAskAgainMilliseconds), call, this);
  }
}

// libsoup leaves a paused message alone, even if its client has gone. Each turn gives one answer,
// so that a crowd which has waited for the same thing does not hold up the others.
void HttpServer::answer_waiting() {
  for (auto waiting = waiting_.begin(); waiting != waiting_.end(); ++waiting) {
    ServerResponse response = waiting->answer();
    if (response.later) {
      waiting->answer = std::move(response.later);
      continue;
    }
    send(waiting->message.get(), std::move(response));
    soup_server_unpause_message(reception_.soup(), waiting->message.get());
    waiting_.erase(waiting);
    break;
  }
  if (waiting_.empty()) asking_again_.reset();
}

G_GNUC_END_IGNORE_DEPRECATIONS

void HttpServer::send(SoupServerMessage* message, ServerResponse response) {
  SoupMessageHeaders* headers = soup_server_message_get_response_headers(message);
  soup_message_headers_replace(headers, "Cache-Control", "no-store");
  respond(message, response);
  // Or libsoup would give these a Content-Length of 0, which is not that of what they stand for.
  if (response.events || response.code == kNotModified) {
    soup_message_headers_set_encoding(headers, SOUP_ENCODING_EOF);
  }
  if (response.events && soup_server_message_get_method(message) == std::string_view("GET")) {
    stream(message, std::move(response.events));
  }
}

// libsoup queues without end for a client that does not read, and does not notice one that leaves.
// So the connection is taken from it once it has written the header.
void HttpServer::stream(SoupServerMessage* message, std::shared_ptr<EventSource> source) {
  struct Handover {
    EventStreams* streams;
    std::shared_ptr<EventSource> source;
  };
  void (*take_over)(SoupServerMessage*, Handover*) = [](SoupServerMessage* sent, Handover* held) {
    Handover handover = std::move(*held);
    GSocket* socket = HttpReception::socket_of(sent);
    Handle<GIOStream> connection(soup_server_message_steal_connection(sent));
    handover.streams->add(std::move(connection), socket, std::move(handover.source));
  };
  g_signal_connect(message, "wrote-headers", G_CALLBACK(take_over),
                   attach(message, "ldv-handover", Handover{&streams_, std::move(source)}));
}

}  // namespace ldv::http
