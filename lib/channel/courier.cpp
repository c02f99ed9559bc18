#include "channel/courier.h"

#include <array>
#include <future>

#include "channel/catalog.h"
#include "core/gio.h"
#include "http/http_client.h"

namespace ldv::channel {
namespace {

class NetworkCourier : public Courier {
 public:
  NetworkCourier(const std::string& path, const Broker& broker, Reporter& reporter,
                 std::stop_token stop)
      : database_(store::open_database(path, store::Access::kWrite)),
        broker_(broker),
        settings_(read_broker_settings(broker)),
        reporter_(reporter),
        stop_(std::move(stop)) {
    if (settings_.kind == BrokerKind::kHttp) {
      http_ = std::make_unique<http::HttpClient>(http::TlsOptions{.ca_file = settings_.ca_file});
    }
  }

  void deliver(Time now) override {
    for (std::string batch; !stop_.stop_requested();) {
      const std::int64_t id = next(batch);
      if (id == 0) break;
      try {
        http_ ? post(std::move(batch)) : send(batch += '\n');
      } catch (const Error&) {
        if (!stop_.stop_requested()) remove_before(now - settings_.retention);
        throw;
      }
      taken_ = id;
      try {
        remove_taken();
      } catch (const store::DatabaseError&) {
        // On a full disk delivery goes on, and the removal is tried again below.
      }
    }
    remove_taken();
  }

 private:
  // 0 if there is none.
  std::int64_t next(std::string& batch) {
    store::Statement row(database_,
                         "SELECT id, body FROM ldv_outbox WHERE broker = ? AND id > ? ORDER BY id");
    if (!row.with(broker_.id, taken_).step()) return 0;
    batch = row.text(1);
    return row.integer(0);
  }

  void remove_taken() {
    if (removed_ == taken_) return;
    store::Statement(database_, "DELETE FROM ldv_outbox WHERE broker = ? AND id <= ?")
        .with(broker_.id, taken_)
        .run();
    removed_ = taken_;
  }

  // It reads no further than the first batch that stays.
  void remove_before(Time time) {
    store::Statement(database_, R"(
        DELETE FROM ldv_outbox WHERE broker = ?1 AND id < coalesce(
          (SELECT id FROM ldv_outbox WHERE broker = ?1 AND body ->> 'time' >= ?2 ORDER BY id),
          (SELECT max(id) + 1 FROM ldv_outbox)))")
        .with(broker_.id, to_seconds(time))
        .run();
    if (database_.changes() > 0) reporter_.warn(kExpiryWarning);
  }

  void post(std::string batch) {
    http::Request request{.url = broker_.uri,
                          .headers = settings_.headers,
                          .body = std::move(batch),
                          .timeout = settings_.timeout};
    request.headers.emplace_back("Content-Type: application/json");
    const auto answer = std::make_shared<std::promise<http::Response>>();
    const auto ticket = http_->fetch(std::move(request), [answer](http::Response response) {
      answer->set_value(std::move(response));
    });
    const std::stop_callback cancel(stop_, [&] { http_->cancel(ticket); });
    const http::Response response = answer->get_future().get();
    if (!response.ok()) fail(response.problem());
  }

  // A connection for each batch, which counts as taken once the broker has closed it or answered.
  void send(const std::string& line) {
    register_socket_types();
    const Handle<GCancellable> cancellable(g_cancellable_new());
    const std::stop_callback cancel(stop_, [&] { g_cancellable_cancel(cancellable.get()); });
    const Handle<GSocketClient> client(g_socket_client_new());
    g_socket_client_set_enable_proxy(client.get(), FALSE);
    g_socket_client_set_timeout(client.get(), round_up(settings_.timeout, kSecond) / kSecond);
    Failure failure;
    const Handle<GSocketConnection> connection(g_socket_client_connect_to_host(
        client.get(), settings_.url.server().c_str(), 0, cancellable.get(), failure.slot()));
    if (!connection) fail(failure.message());
    GSocket* socket = g_socket_connection_get_socket(connection.get());
    std::array<char, 256> answer{};
    const bool taken = g_output_stream_write_all(
                           g_io_stream_get_output_stream(G_IO_STREAM(connection.get())),
                           line.data(), line.size(), nullptr, cancellable.get(), failure.slot()) &&
                       g_socket_shutdown(socket, FALSE, TRUE, failure.slot()) &&
                       g_socket_receive(socket, answer.data(), answer.size(), cancellable.get(),
                                        failure.slot()) >= 0;
    if (!taken) fail(failure.message());
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(Error::Kind::kWrite, "cannot deliver to " + http::redact(broker_.uri) + ": " +
                                         cause + ". Its batches wait in the outbox.");
  }

  store::Database database_;
  Broker broker_;
  BrokerSettings settings_;
  Reporter& reporter_;
  std::stop_token stop_;
  std::unique_ptr<http::HttpClient> http_;
  std::int64_t taken_ = 0;
  std::int64_t removed_ = 0;
};

}  // namespace

std::unique_ptr<Courier> make_network_courier(const std::string& path, const Broker& broker,
                                              Reporter& reporter, std::stop_token stop) {
  return std::make_unique<NetworkCourier>(path, broker, reporter, std::move(stop));
}

}  // namespace ldv::channel
