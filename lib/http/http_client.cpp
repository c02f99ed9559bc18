#include "http/http_client.h"

#include <curl/curl.h>
#include <glib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <mutex>
#include <span>
#include <system_error>
#include <thread>
#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "core/thread_pool.h"
#include "http/transfer.h"

namespace ldv::http {
namespace {

using Clock = Transfer::Clock;

constexpr long kIdleConnections = 128;
constexpr std::chrono::milliseconds kLongestWait{250};

int readiness(std::uint32_t events) {
  return ((events & (EPOLLIN | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
         ((events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
         ((events & EPOLLERR) != 0 ? CURL_CSELECT_ERR : 0);
}

}  // namespace

// libcurl is told which socket is ready, so that hundreds of silent ones cost almost nothing.
class HttpClient::Loop {
 public:
  explicit Loop(TlsOptions tls) : tls_(std::move(tls)) {
    if (wake_ < 0 || epoll_ < 0)
      throw std::system_error(errno, std::generic_category(), "HTTP client");
    watch(wake_, CURL_POLL_IN);
    thread_ = std::thread([this] { run(); });
  }
  ~Loop() {
    stop();
    close(wake_);
    close(epoll_);
  }

  Ticket fetch(Request request, Done done) {
    const std::scoped_lock lock(mutex_);
    if (!orders_.stop)
      orders_.starts.push_back({++last_ticket_, std::move(request), std::move(done)});
    eventfd_write(wake_, 1);
    return last_ticket_;
  }

  void cancel(Ticket ticket) {
    const std::scoped_lock lock(mutex_);
    orders_.cancels.push_back(ticket);
    eventfd_write(wake_, 1);
  }

  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      orders_.stop = true;
      eventfd_write(wake_, 1);
    }
    std::call_once(joined_, [this] { thread_.join(); });
  }

 private:
  struct Start {
    Ticket ticket;
    Request request;
    Done done;
  };
  struct Orders {
    std::vector<Start> starts;
    std::vector<Ticket> cancels;
    bool stop = false;
  };
  struct Running {
    std::unique_ptr<Transfer> transfer;
    Done done;
  };

  void run() {
    pthread_setname_np(pthread_self(), "ldv-http");
    block_sigpipe();  // TLS may write to a socket that the server has closed.
    open();
    while (obey()) {
      wait_and_act();
      collect();
      end_overdue();
    }
    for (const auto& [ticket, running] : running_) {
      curl_multi_remove_handle(multi_, running.transfer->handle());
    }
    running_.clear();
    curl_multi_cleanup(multi_);
    curl_share_cleanup(share_);
  }

  void open() {
    static std::once_flag once;
    std::call_once(once, curl_global_init, CURL_GLOBAL_DEFAULT);
    multi_ = curl_multi_init();
    share_ = curl_share_init();
    curl_share_setopt(share_, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
  }

  static int on_socket(CURL* /*easy*/, curl_socket_t socket, int what, void* self, void* /*own*/) {
    static_cast<Loop*>(self)->watch(socket, what);
    return 0;
  }

  void watch(int socket, int what) const {
    epoll_event event{.events = ((what & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) |
                                ((what & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U),
                      .data = {.fd = socket}};
    if (what == CURL_POLL_REMOVE) {
      epoll_ctl(epoll_, EPOLL_CTL_DEL, socket, nullptr);
    } else if (epoll_ctl(epoll_, EPOLL_CTL_ADD, socket, &event) != 0) {
      epoll_ctl(epoll_, EPOLL_CTL_MOD, socket, &event);
    }
  }

  static int on_timer(CURLM* /*multi*/, long delay, void* self) {
    static_cast<Loop*>(self)->timer_ =
        delay < 0 ? Clock::time_point::max() : Clock::now() + std::chrono::milliseconds(delay);
    return 0;
  }

  // False when it is time to stop.
  bool obey() {
    Orders orders;
    {
      const std::scoped_lock lock(mutex_);
      orders = std::exchange(orders_, {.stop = orders_.stop});
    }
    if (orders.stop) return false;
    for (Start& start : orders.starts) {
      auto transfer = std::make_unique<Transfer>(std::move(start.request), tls_, share_);
      tickets_[transfer->handle()] = start.ticket;
      running_[start.ticket] = {std::move(transfer), std::move(start.done)};
      launch(start.ticket);
    }
    for (const Ticket ticket : orders.cancels) {
      if (const auto found = running_.find(ticket); found != running_.end()) {
        found->second.transfer->fail("cancelled");
        finish(ticket);
      }
    }
    return true;
  }

  void launch(Ticket ticket) {
    Transfer& transfer = *running_.at(ticket).transfer;
    if (!transfer.prepare()) return finish(ticket);
    first_deadline_ = std::min(first_deadline_, transfer.deadline());
    // The limit counts connections in use too.
    curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS,
                      static_cast<long>(running_.size()) + kIdleConnections);
    curl_multi_add_handle(multi_, transfer.handle());
  }

  void finish(Ticket ticket) {
    const Running running = std::move(running_.extract(ticket).mapped());
    tickets_.erase(running.transfer->handle());
    curl_multi_remove_handle(multi_, running.transfer->handle());
    running.done(running.transfer->take_response());
  }

  void wait_and_act() {
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(std::clamp<Clock::duration>(
        std::min(timer_, first_deadline_) - Clock::now(), {}, kLongestWait));
    std::array<epoll_event, 64> events{};
    const int ready = epoll_wait(epoll_, events.data(), events.size(),
                                 running_.empty() ? -1 : static_cast<int>(wait.count()));

    int unused = 0;
    for (const epoll_event& event : std::span(events).first(std::max(ready, 0))) {
      if (eventfd_t count = 0; event.data.fd == wake_) {
        eventfd_read(wake_, &count);
      } else {
        curl_multi_socket_action(multi_, event.data.fd, readiness(event.events), &unused);
      }
    }
    if (Clock::now() >= timer_) {
      // libcurl sets no new timer if it finds that the old one has not quite run out.
      timer_ = Clock::now() + kLongestWait;
      curl_multi_socket_action(multi_, CURL_SOCKET_TIMEOUT, 0, &unused);
    }
  }

  void collect() {
    int unused = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_, &unused)) {
      const Ticket ticket = tickets_.at(message->easy_handle);
      Transfer& transfer = *running_.at(ticket).transfer;
      if (transfer.conclude(message->data.result)) {
        curl_multi_remove_handle(multi_, transfer.handle());
        launch(ticket);
      } else {
        finish(ticket);
      }
    }
  }

  void end_overdue() {
    const auto now = Clock::now();
    if (now < first_deadline_) return;
    first_deadline_ = Clock::time_point::max();
    for (auto next = running_.begin(); next != running_.end();) {
      const auto& [ticket, running] = *next++;
      if (now < running.transfer->deadline()) {
        first_deadline_ = std::min(first_deadline_, running.transfer->deadline());
      } else {
        running.transfer->time_out();
        finish(ticket);
      }
    }
  }

  const TlsOptions tls_;
  const int wake_ = eventfd(0, EFD_CLOEXEC);
  const int epoll_ = epoll_create1(EPOLL_CLOEXEC);
  std::mutex mutex_;  // Guards the two below.
  Orders orders_;
  Ticket last_ticket_ = 0;

  // For the loop's thread alone.
  CURLM* multi_ = nullptr;
  CURLSH* share_ = nullptr;
  std::map<Ticket, Running> running_;
  std::unordered_map<void*, Ticket> tickets_;
  Clock::time_point timer_ = Clock::time_point::max();
  Clock::time_point first_deadline_;  // No request times out before it.

  std::once_flag joined_;
  std::thread thread_;
};

HttpClient::HttpClient(TlsOptions tls) {
  if (!tls.ca_file.empty() && access(tls.ca_file.c_str(), R_OK) != 0) {
    throw Error(Error::Kind::kNotFound, "cannot read ca-file \"" + tls.ca_file +
                                            "\": " + g_strerror(errno) +
                                            ". Give a file of certificates in PEM format.");
  }
  loop_ = std::make_unique<Loop>(std::move(tls));
}

HttpClient::~HttpClient() { stop(); }

HttpClient::Ticket HttpClient::fetch(Request request, Done done) {
  return loop_->fetch(std::move(request), std::move(done));
}

Response HttpClient::fetch(Request request) {
  auto promise = std::make_shared<std::promise<Response>>();
  auto future = promise->get_future();
  fetch(std::move(request),
        [promise = std::move(promise)](Response answer) { promise->set_value(std::move(answer)); });
  try {
    return future.get();
  } catch (const std::future_error&) {
    return {.error = "cancelled"};
  }
}

void HttpClient::cancel(Ticket ticket) { loop_->cancel(ticket); }

void HttpClient::stop() { loop_->stop(); }

}  // namespace ldv::http
