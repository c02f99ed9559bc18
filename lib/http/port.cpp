#include "http/port.h"

#include <sys/socket.h>

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/gio.h"
#include "core/value.h"
#include "http/exchange.h"
#include "http/http_reception.h"
#include "http/listening_socket.h"

namespace ldv::http {
namespace {

constexpr std::size_t kReadBytes = 64 << 10;
constexpr guint kAcceptPauseMilliseconds = 200;

enum class Protocol { kHttp, kPlain, kTooEarly };

Protocol protocol_of(std::string_view start) {
  Protocol protocol = Protocol::kPlain;
  for (const std::string_view request :
       {"POST /", "PUT /", "GET /", "HEAD /", "OPTIONS /", "DELETE /", "PATCH /"}) {
    if (start.starts_with(request)) return Protocol::kHttp;
    if (request.starts_with(start)) protocol = Protocol::kTooEarly;
  }
  return protocol;
}

void reset_on_close(GSocket* socket, bool reset) {
  const linger setting = {reset ? 1 : 0, 0};
  setsockopt(g_socket_get_fd(socket), SOL_SOCKET, SO_LINGER, &setting, sizeof setting);
}

}  // namespace

class Port::Loop {
 public:
  Loop(const std::string& host, int port, Recipient& recipient, Tally& tally)
      : recipient_(recipient), tally_(tally), socket_(listen_on(host, port)) {
    const ThreadDefault scope(context_.get());
    posts_.emplace(kMaxMessageBytes, std::bind_front(&Loop::take_request, this));
    accept_when_ready();
  }

  ~Loop() {
    const ThreadDefault scope(context_.get());
    accepting_.reset();
    clients_.clear();
    posts_.reset();
    while (g_main_context_iteration(context_.get(), FALSE)) {
    }
  }

  int port() const {
    const Handle<GSocketAddress> place(g_socket_get_local_address(socket_.get(), nullptr));
    return g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(place.get()));
  }

  bool iterate(bool may_wait) {
    const ThreadDefault scope(context_.get());
    return g_main_context_iteration(context_.get(), may_wait ? TRUE : FALSE);
  }

  void wake() { g_main_context_wakeup(context_.get()); }

 private:
  struct Client {
    Handle<GSocket> socket;
    Handle<GSource> watch;
    std::unique_ptr<Recipient::Stream> stream;  // Once it is known not to speak HTTP.
    gssize peeked = 0;
    std::size_t fruitless_bytes = 0;
  };

  template <void (Loop::*on_readable)(GSocket*)>
  Handle<GSource> watch(GSocket* socket) {
    const GSocketSourceFunc call = [](GSocket* ready, GIOCondition, gpointer self) -> gboolean {
      (static_cast<Loop*>(self)->*on_readable)(ready);
      return G_SOURCE_CONTINUE;
    };
    return watch_socket(socket, G_IO_IN, call, this);
  }

  void accept_when_ready() { accepting_ = watch<&Loop::accept>(socket_.get()); }

  void accept(GSocket* listening) {
    Failure failure;
    while (GSocket* socket = g_socket_accept(listening, nullptr, failure.slot())) {
      g_socket_set_blocking(socket, FALSE);
      g_socket_set_keepalive(socket, TRUE);  // A sensor that loses power says no goodbye.
      clients_.emplace(socket, Client{Handle<GSocket>(socket), watch<&Loop::serve>(socket)});
      tally_.count("connections");
    }
    if (failure.would_block()) return;
    tally_.drop("failed-accept", [&] {
      return failure.message() + ". New clients wait until others leave; ulimit -n allows more.";
    });
    const GSourceFunc resume = [](gpointer self) -> gboolean {
      static_cast<Loop*>(self)->accept_when_ready();
      return G_SOURCE_REMOVE;
    };
    accepting_ = attach_source(g_timeout_source_new(kAcceptPauseMilliseconds), resume, this);
  }

  void serve(GSocket* socket) {
    Client& client = clients_.at(socket);
    bool keep = false;
    try {
      keep = client.stream ? read(client) : greet(client);
    } catch (const std::exception& error) {
      tally_.drop("bad-client",
                  [&] { return std::string("a client was dropped: ") + error.what(); });
    }
    if (!keep) clients_.erase(socket);
  }

  // These two return whether the client is still ours.
  bool greet(Client& client) {
    GInputVector vector = {buffer_.data(), 16};
    gint flags = G_SOCKET_MSG_PEEK;
    Failure failure;
    const gssize size = g_socket_receive_message(client.socket.get(), nullptr, &vector, 1, nullptr,
                                                 nullptr, &flags, nullptr, failure.slot());
    if (size <= 0) return failure.would_block();
    const Protocol protocol = protocol_of({buffer_.data(), static_cast<std::size_t>(size)});
    // The socket is next ready when more has come, or when no more will.
    const bool waits = protocol == Protocol::kTooEarly && size > std::exchange(client.peeked, size);
    g_socket_set_option(client.socket.get(), SOL_SOCKET, SO_RCVLOWAT, waits ? size + 1 : 1,
                        nullptr);
    if (protocol == Protocol::kHttp) {
      posts_->adopt(client.socket.get());
      return false;
    }
    if (waits) return true;
    client.stream = recipient_.open_stream();
    if (client.stream->acknowledges()) reset_on_close(client.socket.get(), true);
    return true;
  }

  bool read(Client& client) {
    Failure failure;
    const gssize size = g_socket_receive(client.socket.get(), buffer_.data(), buffer_.size(),
                                         nullptr, failure.slot());
    // After a broken connection, the last line may be only the start of one.
    if (size < 0) return failure.would_block();
    if (size == 0) {
      client.stream->finish();
      reset_on_close(client.socket.get(), false);
      return false;
    }
    const bool fruitful = client.stream->read({buffer_.data(), static_cast<std::size_t>(size)});
    client.fruitless_bytes = fruitful ? 0 : client.fruitless_bytes + size;
    if (client.fruitless_bytes > kMaxMessageBytes) {
      throw Error(Error::Kind::kLimit, "it sent more than the limit of " +
                                           in_mebibytes(kMaxMessageBytes) +
                                           " without completing a reading.");
    }
    return true;
  }

  void take_request(SoupServerMessage* message, std::optional<std::string_view> body) {
    try {
      respond(message, {.body = take_post(message, body) + '\n'});
    } catch (const Refusal& refusal) {
      tally_.drop("bad-request",
                  [&] { return std::string("a request was refused: ") + refusal.what(); });
      ServerResponse response = error_response(refusal.code(), refusal.what());
      if (response.code == kMethodNotAllowed) response.headers.emplace_back("Allow", "POST");
      respond(message, response);
    }
  }

  std::string take_post(SoupServerMessage* message, std::optional<std::string_view> body) {
    if (soup_server_message_get_method(message) != std::string_view("POST")) {
      throw Refusal(kMethodNotAllowed, "readings are sent with POST.");
    }
    // Or any page that the user opens could write to a port on their own machine.
    if (soup_message_headers_get_one(soup_server_message_get_request_headers(message), "Origin")) {
      throw Refusal(kForbidden, "web pages may not send readings.");
    }
    if (!body) {
      throw Refusal(kTooLarge, "the body is larger than the limit of " +
                                   in_mebibytes(kMaxMessageBytes) + ". Send it in parts.");
    }
    try {
      return recipient_.take_post(*body);
    } catch (const Error& error) {
      throw Refusal(error.kind() == Error::Kind::kWrite ? kUnavailable : kBadRequest, error.what());
    } catch (const std::exception& error) {
      refuse(error.what());
    }
  }

  Recipient& recipient_;
  Tally& tally_;
  Handle<GMainContext> context_{g_main_context_new()};
  Handle<GSocket> socket_;
  Handle<GSource> accepting_;
  std::optional<HttpReception> posts_;
  std::unordered_map<GSocket*, Client> clients_;
  std::vector<char> buffer_ = std::vector<char>(kReadBytes);
};

Port::Port(const std::string& host, int number, Recipient& recipient, Tally& tally)
    : loop_(std::make_unique<Loop>(host, number, recipient, tally)) {}

Port::~Port() = default;

int Port::number() const { return loop_->port(); }

bool Port::serve(bool may_wait) { return loop_->iterate(may_wait); }

void Port::wake() { loop_->wake(); }

}  // namespace ldv::http
