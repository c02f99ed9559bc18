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
#include "http/uploads.h"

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
  Loop(const std::string& host, int port, Recipient& recipient, Tally& tally, UploadLimits limits)
      : recipient_(recipient), tally_(tally), uploads_(limits), socket_(listen_on(host, port)) {
    const ThreadDefault scope(context_.get());
    const auto may_hold = [this](GSocket* client, std::size_t bytes) {
      const bool fits = bytes <= kMaxMessageBytes;
      return uploads_.hold(client, fits ? bytes : 0) && fits;
    };
    posts_.emplace(may_hold, std::bind_front(&Loop::take_request, this));
    const GSourceFunc each_second = [](gpointer self) -> gboolean {
      static_cast<Loop*>(self)->drop_slow_clients();
      return G_SOURCE_CONTINUE;
    };
    seconds_ = attach_source(g_timeout_source_new(1000), each_second, this);
    accept_when_ready();
  }

  ~Loop() {
    const ThreadDefault scope(context_.get());
    seconds_.reset();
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

  // libsoup notices by itself that a connection of its own has ended.
  void drop_slow_clients() {
    for (GSocket* socket : uploads_.count_second()) {
      tally_.drop("bad-client", [&] {
        return "a client was dropped: it did not finish its message within the limit of " +
               std::to_string(uploads_.limits().seconds) + " s.";
      });
      if (clients_.erase(socket) == 0) g_socket_shutdown(socket, TRUE, TRUE, nullptr);
    }
  }

  std::string no_room() const {
    return "the clients' unfinished messages have reached the limit of " +
           in_mebibytes(uploads_.limits().bytes) + ". Try later, or send smaller ones.";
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
      uploads_.hold(client.socket.get(), 0);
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
    // A sensor may rest for any time, even in mid-line.
    if (client.fruitless_bytes <= Uploads::kSmall) {
      Uploads::release(client.socket.get());
    } else if (!uploads_.hold(client.socket.get(), client.fruitless_bytes)) {
      throw Error(Error::Kind::kLimit, no_room());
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
    Uploads::release(HttpReception::socket_of(message));
  }

  std::string take_post(SoupServerMessage* message, std::optional<std::string_view> body) {
    if (soup_server_message_get_method(message) != std::string_view("POST")) {
      throw Refusal(kMethodNotAllowed, "readings are sent with POST.");
    }
    // Or any page that the user opens could write to a port on their own machine.
    if (soup_message_headers_get_one(soup_server_message_get_request_headers(message), "Origin")) {
      throw Refusal(kForbidden, "web pages may not send readings.");
    }
    if (Uploads::was_refused(HttpReception::socket_of(message))) {
      throw Refusal(kUnavailable, no_room());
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
  Uploads uploads_;
  Handle<GMainContext> context_{g_main_context_new()};
  Handle<GSocket> socket_;
  Handle<GSource> accepting_;
  Handle<GSource> seconds_;
  std::optional<HttpReception> posts_;
  std::unordered_map<GSocket*, Client> clients_;
  std::vector<char> buffer_ = std::vector<char>(kReadBytes);
};

Port::Port(const std::string& host, int number, Recipient& recipient, Tally& tally,
           UploadLimits limits)
    : loop_(std::make_unique<Loop>(host, number, recipient, tally, limits)) {}

Port::~Port() = default;

int Port::number() const { return loop_->port(); }

bool Port::serve(bool may_wait) { return loop_->iterate(may_wait); }

void Port::wake() { loop_->wake(); }

}  // namespace ldv::http
