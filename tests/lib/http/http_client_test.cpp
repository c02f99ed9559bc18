#include "http/http_client.h"

#include <future>

#include "tests/support/http_server.h"
#include "tests/support/test.h"

namespace ldv::http {
namespace {

using test::HttpAnswer;
using test::HttpRequest;
using test::HttpServer;

constexpr Time kPatient = 200 * kSecond;

HttpAnswer echo(const HttpRequest& request) { return {.body = request.method + request.body}; }
HttpAnswer hang(const HttpRequest& /*request*/) { return {.status = HttpAnswer::kNever}; }

TEST(gets_and_posts) {
  const HttpServer server(echo);
  HttpClient client;
  EXPECT_EQ(client.fetch({.url = server.url("/"), .timeout = kPatient}).body, "GET");
  EXPECT_EQ(client.fetch({.url = server.url("/"), .body = "{}", .timeout = kPatient}).body,
            "POST{}");
  EXPECT(server.requests()[0].headers["user-agent"].starts_with("gst-ldv/"));
}

TEST(validators_make_a_request_conditional) {
  const HttpServer server([](const HttpRequest& request) -> HttpAnswer {
    if (request.headers.contains("if-none-match")) return {.status = 304};
    return {.headers = {{"ETag", "\"1\""}, {"Last-Modified", "then"}}};
  });
  HttpClient client;
  Request request{.url = server.url("/"), .timeout = kPatient};
  request.validators = client.fetch(request).validators;
  EXPECT(client.fetch(request).unchanged());
  EXPECT_EQ(server.requests()[1].headers["if-modified-since"], "then");
}

TEST(validators_go_only_to_the_document_that_gave_them) {
  const HttpServer server([turn = 0](const HttpRequest& request) mutable -> HttpAnswer {
    if (request.path == "/") {
      return {.status = 302, .headers = {{"Location", ++turn < 3 ? "/old" : "/new"}}};
    }
    if (request.headers.contains("if-none-match")) return {.status = 304};
    return {.body = request.path, .headers = {{"ETag", "\"1\""}}};
  });
  HttpClient client;
  Request request{.url = server.url("/"), .timeout = kPatient};
  request.validators = client.fetch(request).validators;
  EXPECT(client.fetch(request).unchanged());
  EXPECT_EQ(client.fetch(request).body, "/new");
}

TEST(a_login_goes_once_to_a_server_that_refuses_without_asking_for_it) {
  for (const int refusal : {401, 403}) {
    const HttpServer server([&](HttpRequest request) -> HttpAnswer {
      return request.headers["authorization"] == "Basic YTpi" ? echo(request) : HttpAnswer{refusal};
    });
    HttpClient client;
    Request request{.url = server.url("/"), .login = {"a", "b"}, .body = "!", .timeout = kPatient};
    EXPECT_EQ(client.fetch(request).body, "POST!");
    request.login.password = "wrong";
    EXPECT_EQ(client.fetch(request).status, refusal);
    EXPECT_EQ(server.requests().size(), 4U);
  }
}

TEST(a_content_encoding_that_is_none_is_ignored) {
  for (const char* encoding : {"UTF-8", "binary", "gzip"}) {
    const HttpServer server([&](const HttpRequest&) -> HttpAnswer {
      return {.body = "plain text", .headers = {{"Content-Encoding", encoding}}};
    });
    EXPECT_EQ(HttpClient().fetch({.url = server.url("/"), .timeout = kPatient}).body, "plain text");
  }
}

TEST(a_range_is_the_same_whether_or_not_the_server_knows_ranges) {
  const HttpServer server([](const HttpRequest& request) -> HttpAnswer {
    if (request.path == "/whole") return {.body = "0123456789"};
    return {.status = 206, .body = "234", .headers = {{"Content-Range", "bytes 2-4/10"}}};
  });
  const auto part = [&](const char* path, const char* range) {
    return HttpClient().fetch({.url = server.url(path), .range = range, .timeout = kPatient}).body;
  };
  EXPECT_EQ(part("/", "2-4"), "234");
  EXPECT_EQ(part("/whole", "2-4"), "234");
  EXPECT_EQ(part("/whole", "8-20"), "89");
  EXPECT_EQ(part("/whole", "15-20"), "");
  EXPECT_EQ(server.requests()[0].headers["range"], "bytes=2-4");
  EXPECT(!server.requests()[0].headers.contains("accept-encoding"));
}

TEST(a_redirect_takes_no_login_or_header_to_another_server) {
  const HttpServer other([](const HttpRequest&) -> HttpAnswer {
    return {.status = 401, .headers = {{"WWW-Authenticate", "Basic realm=\"x\""}}};
  });
  const HttpServer first([&](const HttpRequest& request) -> HttpAnswer {
    return {.status = 302, .headers = {{"Location", request.path == "/" ? "b" : other.url("/")}}};
  });
  const Response response = HttpClient().fetch(
      {.url = first.url("/"), .login = {"a", "b"}, .headers = {"Key: 1"}, .timeout = kPatient});
  EXPECT_EQ(response.status, 401);
  EXPECT_EQ(first.requests().at(1).headers["key"], "1");
  EXPECT_EQ(other.requests().size(), 1U);
  EXPECT(!other.requests()[0].headers.contains("key"));
  EXPECT(!other.requests()[0].headers.contains("authorization"));
}

TEST(redirects_are_few_and_stay_on_http) {
  const HttpServer server([](const HttpRequest& request) -> HttpAnswer {
    return {.status = 302, .headers = {{"Location", request.path == "/" ? "/" : "file:///a"}}};
  });
  HttpClient client;
  EXPECT_EQ(client.fetch({.url = server.url("/"), .timeout = kPatient}).error,
            "too many redirects");
  EXPECT_EQ(client.fetch({.url = server.url("/file"), .timeout = kPatient}).error,
            "redirected to something other than HTTP or HTTPS");
}

TEST(a_request_stays_within_its_reach) {
  const HttpServer server(echo);
  HttpClient client;
  EXPECT_EQ(client.fetch({.url = server.url("/"), .timeout = kPatient}).reach, Reach::kMachine);
  const Response refused = client.fetch({.url = server.url("/"), .reach = Reach::kPrivate});
  EXPECT(refused.error.find("more private network") != std::string::npos);
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST(size_and_time_are_limited) {
  const HttpServer big(
      [](const HttpRequest&) -> HttpAnswer { return {.body = std::string(2 << 20, 'x')}; });
  const HttpServer silent(hang);
  HttpClient client;
  EXPECT_EQ(client.fetch({.url = big.url("/"), .timeout = kPatient, .max_bytes = 1 << 20}).error,
            "the answer is larger than 1 MiB");
  EXPECT_EQ(client.fetch({.url = silent.url("/"), .timeout = kSecond / 20}).error,
            "timed out: no answer within 0.05 s");
}

TEST(retry_after_is_reported) {
  const HttpServer server([](const HttpRequest&) -> HttpAnswer {
    return {.status = 429, .headers = {{"Retry-After", "7"}}};
  });
  const Response response = HttpClient().fetch({.url = server.url("/"), .timeout = kPatient});
  EXPECT_EQ(response.retry_after, 7 * kSecond);
  EXPECT_EQ(response.problem(), "HTTP 429 (too many requests)");
}

TEST(retry_after_may_be_a_date) {
  const HttpServer server([](const HttpRequest& request) -> HttpAnswer {
    const std::string day = request.path == "/past" ? "Sat, 01 Jan 2000" : "Fri, 01 Jan 2100";
    return {.status = 503, .headers = {{"Retry-After", day + " 00:00:00 GMT"}}};
  });
  HttpClient client;
  EXPECT_EQ(client.fetch({.url = server.url("/past"), .timeout = kPatient}).retry_after, 0);
  const Time wait = client.fetch({.url = server.url("/"), .timeout = kPatient}).retry_after;
  EXPECT(wait >= 3600 * kSecond && wait <= 86'400 * kSecond);
}

TEST(a_hanging_request_holds_up_no_other_and_can_be_cancelled) {
  const HttpServer server([](const HttpRequest& request) {
    return request.path == "/hang" ? hang(request) : echo(request);
  });
  std::promise<std::string> error;
  HttpClient client;
  const auto ticket =
      client.fetch({.url = server.url("/hang"), .timeout = kNever},
                   [&](const Response& response) { error.set_value(response.error); });
  EXPECT(client.fetch({.url = server.url("/"), .timeout = kPatient}).ok());
  client.cancel(ticket);
  EXPECT_EQ(error.get_future().get(), "cancelled");
  client.stop();
  EXPECT_EQ(client.fetch({.url = server.url("/")}).error, "cancelled");
}

TEST(a_missing_ca_file_is_an_error) {
  EXPECT_ERROR(HttpClient({.ca_file = "absent.pem"}), "cannot read ca-file \"absent.pem\"");
}

}  // namespace
}  // namespace ldv::http
