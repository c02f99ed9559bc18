#include <gio/gio.h>

#include <set>

#include "elements/base/streams.h"
#include "http/http_client.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

class Listening : public test::Pipeline {
 public:
  Listening() : Pipeline("ldvlistensrc name=in port=0 ! appsink name=out sync=false async=false") {
    reach(GST_STATE_PLAYING);
  }

  int port() const {
    int port = 0;
    g_object_get((*this)["in"], "current-port", &port, nullptr);
    return port;
  }

  // The sources of at least the next `count` readings.
  std::multiset<std::string> sources(std::size_t count) {
    std::multiset<std::string> found;
    while (found.size() < count) {
      const auto batch = batch_of<ReadingBatch>(pull("out").get());
      for (std::size_t i = 0; i < batch->size(); ++i) found.emplace((*batch)[i].source);
    }
    return found;
  }

  http::Response ask(http::Request request) const {
    request.url = "http://127.0.0.1:" + std::to_string(port()) + "/readings";
    request.timeout = 200 * kSecond;
    return http::HttpClient().fetch(std::move(request));
  }
};

class Client {
 public:
  explicit Client(int port)
      : connection_(g_socket_client_connect_to_host(own(g_socket_client_new()).get(), "127.0.0.1",
                                                    port, nullptr, nullptr)) {}

  void send(std::string_view bytes) const {
    g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(connection_.get())),
                              bytes.data(), bytes.size(), nullptr, nullptr, nullptr);
  }

  // Says that no more follows, and returns what the other side says until it closes.
  std::string finish() const {
    GSocket* socket = g_socket_connection_get_socket(connection_.get());
    g_socket_shutdown(socket, FALSE, TRUE, nullptr);
    std::string answer;
    for (char c = 0; g_socket_receive(socket, &c, 1, nullptr, nullptr) == 1;) answer += c;
    return answer;
  }

 private:
  Handle<GSocketConnection> connection_;
};

using Names = std::multiset<std::string>;

TEST(a_client_is_told_not_to_post_on_the_same_connection_again) {
  const Listening listening;
  const Client client(listening.port());
  client.send("POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 14\r\n\r\n{\"source\":\"a\"}");
  EXPECT(client.finish().find("\r\nConnection: close\r\n") != std::string::npos);
}

TEST(each_client_has_its_own_format_and_its_own_half_lines) {
  Listening listening;
  const Client json(listening.port());
  const Client csv(listening.port());
  const Client silent(listening.port());
  json.send("{\"source\":\"a\"}\n{\"sour");
  EXPECT_EQ(listening.sources(1), Names{"a"});
  csv.send("POSITION;source\n1;b\n2;c");
  EXPECT_EQ(listening.sources(1), Names{"b"});
  json.send("ce\":\"d\"}\n");
  csv.finish();
  EXPECT_EQ(listening.sources(2), Names{"c", "d"});
}

TEST(bad_clients_harm_no_other) {
  Listening listening;
  const Client good(listening.port());
  for (const std::string& bytes :
       {std::string("\x01\x02 noise"), std::string("PO"), "[\"" + std::string(17U << 20U, 'x'),
        std::string(R"({"time":1,"set":[],"removed":[]})")}) {
    const Client bad(listening.port());
    bad.send(bytes);
    bad.finish();
    good.send("{\"source\":\"a\"}\n");
    EXPECT_EQ(listening.sources(1), Names{"a"});
  }
  EXPECT_EQ(listening.stat("in", "bad-client"), 4U);
}

TEST(many_clients_are_served_at_once) {
  Listening listening;
  std::vector<Client> clients;
  Names wanted;
  for (int i = 0; i < 200; ++i) {
    clients.emplace_back(listening.port()).send("{\"source\":" + std::to_string(i) + "}\n");
    wanted.insert(std::to_string(i));
  }
  EXPECT_EQ(listening.sources(wanted.size()), wanted);
}

TEST(a_post_is_answered_with_what_became_of_it) {
  Listening listening;
  EXPECT_EQ(listening.ask({.body = R"([{"id":"a"},{"id":"b"}])"}).body, "{\"readings\":2}\n");
  EXPECT_EQ(listening.sources(2), Names{"a", "b"});

  const http::Response sourceless = listening.ask({.body = R"({"speed":1})"});
  EXPECT_EQ(sourceless.status, 400);
  EXPECT_EQ(listening.ask({.body = ""}).status, 400);
  EXPECT_EQ(listening.ask({}).status, 405);
  EXPECT_EQ(listening.ask({.body = std::string(17U << 20U, ' ')}).status, 413);
  EXPECT_EQ(listening.ask({.headers = {"Origin: null"}, .body = R"({"id":"x"})"}).status, 403);

  const http::Response partly = listening.ask({.body = "{\"id\":\"c\"}\noops\n"});
  EXPECT(partly.body.starts_with(R"({"readings":1,"warning":"line 2 )"));
  EXPECT_EQ(listening.sources(1), Names{"c"});
}

TEST(nothing_is_taken_of_a_post_that_is_cut_short) {
  Listening listening;
  const std::string chunked = "POST / HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (const std::string& request :
       {chunked + "b\r\n{\"id\":\"a\"}\n\r\n", chunked + "ff\r\n{\"id\":\"a\"}\n",
        std::string("POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{\"id\":\"a\"}\n")}) {
    const Client cut(listening.port());
    cut.send(request);
    EXPECT(!cut.finish().starts_with("HTTP/1.1 200"));
  }
  const Client whole(listening.port());
  whole.send(chunked + "b\r\n{\"id\":\"b\"}\n\r\n0\r\n\r\n");
  EXPECT(whole.finish().starts_with("HTTP/1.1 200"));
  EXPECT_EQ(listening.sources(1), Names{"b"});
}

TEST(a_request_may_arrive_in_pieces) {
  Listening listening;
  const Client slow(listening.port());
  const Client other(listening.port());
  slow.send("PO");
  other.send("{\"id\":\"a\"}\n");
  EXPECT_EQ(listening.sources(1), Names{"a"});
  slow.send(
      "ST / HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 10\r\n\r\n{\"id\":\"b\"}");
  EXPECT_EQ(listening.sources(1), Names{"b"});
  EXPECT(slow.finish().starts_with("HTTP/1.1 200"));
}

TEST(a_port_in_use_is_named_and_a_stopped_one_is_free) {
  Listening listening;
  const std::string port = std::to_string(listening.port());
  const Client waiting(listening.port());
  waiting.send("POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n{");
  EXPECT_EQ(listening.ask({}).status, 405);
  test::Pipeline second("ldvlistensrc port=" + port + " ! fakesink async=false");
  EXPECT_ERROR(second.reach(GST_STATE_PLAYING), "port " + port);
  listening.reach(GST_STATE_NULL);
  for (int run = 0; run < 10; ++run) {
    second.reach(GST_STATE_NULL);
    second.reach(GST_STATE_PLAYING);
  }
}

}  // namespace
}  // namespace ldv::gst
