#include "server/server.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/handle.h"
#include "http/http_server.h"
#include "http/listening_socket.h"
#include "server/routes.h"

namespace ldv::server {
namespace {

// Changes are gathered for this long, so that a client costs a few writes a second at any rate of
// readings.
constexpr guint kTickMilliseconds = 100;
// The weight of the work that is done without waiting for a tick, and of that which makes the
// producers wait. A reading weighs 1.
constexpr std::size_t kEnoughWork = ReadingsBuilder::kGoodSize;
constexpr std::size_t kTooMuchWork = 8 * kEnoughWork;
constexpr std::size_t kBytesPerWeight = 1024;

struct Place {
  std::string uri;
  bool is_loopback;
};

Place place_of(GSocket* socket) {
  const Handle<GSocketAddress> place(g_socket_get_local_address(socket, nullptr));
  GInetAddress* address = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(place.get()));
  const Handle<char> text(g_inet_address_to_string(address));
  const std::string host = g_inet_address_get_is_any(address) ? "localhost" : text.get();
  const int port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(place.get()));
  return {"http://" + (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' +
              std::to_string(port) + '/',
          g_inet_address_get_is_loopback(address) != 0};
}

}  // namespace

class Server::Loop {
 public:
  // It is given the time at which it was queued.
  using Work = std::function<void(Hub&, Time)>;

  Loop(const Options& options, Handle<GSocket> socket, Pipeline pipeline, Tally& tally)
      : place_(place_of(socket.get())),
        pipeline_(std::move(pipeline)),
        started_at_(pipeline_.now() + pipeline_.correction()),
        max_ttl_(from_seconds(options.max_ttl)),
        tally_(tally),
        past_(options.history),
        hub_(options, tally),
        routes_(options, place_.is_loopback, hub_, past_, pipeline_.is_stalled, pipeline_.upstream,
                tally),
        thread_(&Loop::run, this, std::move(socket), options.max_clients, std::ref(tally)) {}

  ~Loop() {
    stopping_ = true;
    g_main_context_wakeup(context_.get());
    thread_.join();
  }

  const std::string& uri() const { return place_.uri; }

  // A recording has its own time, and a log its own past.
  void set_timing(Timing timing) {
    Hub::Memory memory;
    if (!std::exchange(has_remembered_, true)) {
      const Time reach = timing == Timing::kReceipt ? max_ttl_ : 0;
      memory = past_.remember(started_at_ - reach, started_at_, tally_);
    }
    post(0, [this, timing, memory = std::move(memory)](Hub& hub, Time time) {
      hub.set_timing(timing);
      hub.set_correction(pipeline_.correction());
      if (!memory.readings.empty()) hub.refill(memory, time);
    });
  }

  void post(std::size_t weight, Work work) {
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&] { return weight_ < kTooMuchWork; });
    if (failure_) std::rethrow_exception(failure_);
    // Read under the lock, as in catch_up(), so that time never passes a reading that is queued.
    queue_.emplace_back(std::move(work), pipeline_.now());
    ++posted_;
    weight_ += weight + 1;
    if (weight_ >= kEnoughWork) g_main_context_wakeup(context_.get());
  }

  void wait_until_sent() {
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&, wanted = posted_] { return sent_ >= wanted; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void run(Handle<GSocket> socket, std::size_t max_clients, Tally& tally) {
    const ThreadDefault scope(context_.get());
    {
      http::HttpServer http(std::move(socket), max_clients, tally,
                            [&](http::ServerRequest request) {
                              catch_up();
                              return routes_.answer(std::move(request), http.streams().size());
                            });
      bool tick_is_due = false;
      const auto ticks = attach_source(
          g_timeout_source_new(kTickMilliseconds),
          [](gpointer due) -> gboolean { return *static_cast<bool*>(due) = true; }, &tick_is_due);
      while (!stopping_) {
        g_main_context_iteration(context_.get(), TRUE);
        if (std::exchange(tick_is_due, false)) {
          tick(http);
        } else if (has_enough_work()) {
          catch_up();
        }
      }
      catch_up();
    }
    while (g_main_context_iteration(context_.get(), FALSE)) {
    }
  }

  bool has_enough_work() {
    const std::scoped_lock lock(mutex_);
    return weight_ >= kEnoughWork;
  }

  void tick(http::HttpServer& http) {
    const std::uint64_t done = catch_up();
    attempt([&] { http.tick(); });
    const std::scoped_lock lock(mutex_);
    sent_ = done;
    progress_.notify_all();
  }

  // Returns how many pieces of work have been done in all.
  std::uint64_t catch_up() {
    std::unique_lock lock(mutex_);
    const auto queue = std::exchange(queue_, {});
    const Time now = pipeline_.now();
    const std::uint64_t done = posted_;
    weight_ = 0;
    progress_.notify_all();
    lock.unlock();
    attempt([&] {
      hub_.set_correction(pipeline_.correction());
      for (const auto& [work, time] : queue) work(hub_, time);
      hub_.advance(now);
    });
    return done;
  }

  template <typename Step>
  void attempt(Step&& step) {
    try {
      step();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  const Place place_;
  const Pipeline pipeline_;
  const Handle<GMainContext> context_{g_main_context_new()};
  const Time started_at_;  // By the wall clock.
  const Time max_ttl_;
  Tally& tally_;
  bool has_remembered_ = false;
  Past past_;
  Hub hub_;
  Routes routes_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;  // Guards all below but the thread.
  std::condition_variable progress_;
  std::vector<std::pair<Work, Time>> queue_;
  std::size_t weight_ = 0;
  std::uint64_t posted_ = 0;
  std::uint64_t sent_ = 0;
  std::exception_ptr failure_;
  std::thread thread_;
};

Server::Server(const Options& options, Pipeline pipeline, Tally& tally)
    : loop_(std::make_unique<Loop>(options, http::listen_on(options.host, options.port),
                                   std::move(pipeline), tally)) {}

Server::~Server() = default;

const std::string& Server::uri() const { return loop_->uri(); }

void Server::set_timing(Timing timing) { loop_->set_timing(timing); }

void Server::add(std::shared_ptr<const ReadingBatch> batch) {
  const std::size_t weight = batch->size();
  loop_->post(weight, [batch = std::move(batch)](Hub& hub, Time time) { hub.add(batch, time); });
}

void Server::add(std::shared_ptr<const camera::FrameBatch> batch, std::vector<Road> roads,
                 Time correction) {
  const std::size_t bytes = camera::size_of(*batch);
  loop_->post(bytes / kBytesPerWeight,
              [batch = std::move(batch), roads = std::move(roads), correction](Hub& hub, Time) {
                hub.add(*batch, roads, correction);
              });
}

void Server::restart() {
  loop_->post(0, [](Hub& hub, Time) { hub.restart(); });
}

void Server::finish() {
  loop_->post(0, [](Hub& hub, Time time) {
    hub.advance(time);
    hub.finish();
  });
  loop_->wait_until_sent();
}

}  // namespace ldv::server
