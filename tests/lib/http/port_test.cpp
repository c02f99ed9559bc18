#include "http/port.h"

#include <sys/wait.h>

#include <random>
#include <thread>

#include "core/clock.h"
#include "core/gio.h"
#include "http/listening_socket.h"
#include "tests/support/test.h"

namespace ldv::http {
namespace {

// It takes every POST, and finds no record in any stream.
class Taker : public Recipient {
 public:
  explicit Taker(UploadLimits limits) : port("127.0.0.1", 0, *this, tally, limits) {}

  Handle<GSocketConnection> connect() const {
    return own(g_socket_client_connect_to_host(own(g_socket_client_new()).get(), "127.0.0.1",
                                               port.number(), nullptr, nullptr));
  }

  // Returns when the port has read them, or has hung up.
  void send(const Handle<GSocketConnection>& client, std::string_view bytes) {
    for (gssize sent = 0; !bytes.empty(); bytes.remove_prefix(std::max<gssize>(sent, 0))) {
      Failure failure;
      sent = g_socket_send_with_blocking(g_socket_connection_get_socket(client.get()), bytes.data(),
                                         bytes.size(), FALSE, nullptr, failure.slot());
      if (sent < 0 && !failure.would_block()) return;
      while (port.serve(false)) {
      }
    }
  }

  // The start of what the port says, which is nothing if it hangs up.
  std::string answer(const Handle<GSocketConnection>& client) {
    GSocket* socket = g_socket_connection_get_socket(client.get());
    while (g_socket_condition_check(socket, G_IO_IN) == 0) port.serve(true);
    std::string text(12, '\0');
    text.resize(std::max<gssize>(g_socket_receive(socket, text.data(), 12, nullptr, nullptr), 0));
    return text;
  }

  Tally tally;
  Port port;

 private:
  struct Fruitless : Stream {
    bool read(std::string_view /*bytes*/) override { return false; }
    void finish() override {}
  };
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<Fruitless>(); }
  std::string take_post(std::string_view /*body*/) override { return "{}"; }
};

std::string post_of(std::size_t bytes) {
  return "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: " + std::to_string(bytes) + "\r\n\r\n" +
         std::string(bytes, ' ');
}

TEST(unfinished_uploads_share_one_limit_and_small_ones_pass_it) {
  Taker taker({.bytes = 1'000'000, .seconds = 9999});
  const std::string large = post_of(990'000);
  const auto slow = taker.connect();
  taker.send(slow, large.substr(0, large.size() - 1));
  for (const auto& [request, answer] : {std::pair<std::string, const char*>{large, "HTTP/1.1 503"},
                                        {std::string(990'000, 'x'), ""},
                                        {post_of(60'000), "HTTP/1.1 200"}}) {
    const auto client = taker.connect();
    taker.send(client, request);
    EXPECT_EQ(taker.answer(client), answer);
  }
  taker.send(slow, " ");
  EXPECT_EQ(taker.answer(slow), "HTTP/1.1 200");
  const auto next = taker.connect();
  taker.send(next, large);
  EXPECT_EQ(taker.answer(next), "HTTP/1.1 200");
}

TEST(an_upload_has_a_deadline_and_a_resting_sensor_none) {
  Taker taker({.seconds = 0});
  const auto resting = taker.connect();
  taker.send(resting, "half a li");
  for (const std::string& start :
       {std::string("POST / HT"), post_of(9).substr(0, 52), std::string(100'000, 'x')}) {
    const auto client = taker.connect();
    taker.send(client, start);
    EXPECT_EQ(taker.answer(client), "");
  }
  EXPECT_EQ(taker.tally["bad-client"], 3U);
  EXPECT(g_socket_condition_check(g_socket_connection_get_socket(resting.get()), G_IO_IN) == 0);
}

// GLib registers each type once, so every try takes a new process.
TEST(a_listener_and_a_client_can_start_at_the_same_moment) {
  std::mt19937 random(1);
  for (int tries = 0; tries < 60; ++tries) {
    const auto lead = std::uniform_int_distribution<Time>(-500, 500)(random);
    if (fork() == 0) {
      const Time start = steady_now() + kSecond / 500;
      const auto at = [](Time time, void (*work)()) {
        while (steady_now() < time) {
        }
        work();
      };
      std::thread listener(at, start, [] { listen_on("127.0.0.1", 0); });
      at(start + lead, [] {
        register_socket_types();
        own(g_socket_client_new());
      });
      listener.join();
      _exit(0);
    }
    int status = -1;
    wait(&status);
    EXPECT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace ldv::http
