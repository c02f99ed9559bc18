#include "http/url.h"

#include "http/reach.h"
#include "http/request.h"
#include "tests/support/test.h"

namespace ldv::http {
namespace {

TEST(splits_a_url) {
  const Url url = Url::parse("HTTPS://Cam.example:8443/a b/c.jpg?x=1#top");
  EXPECT_EQ(url.server(), "cam.example:8443");
  EXPECT_EQ(url.text(), "https://cam.example:8443/a%20b/c.jpg?x=1");
  EXPECT_EQ(Url::parse("http://[::1]/a").server(), "[::1]:80");
  EXPECT_EQ(Url::parse("stills/a#1").path, "stills/a#1");
  EXPECT_EQ(Url::parse("file:///a@b").path, "/a@b");
}

TEST(passwords_may_hold_any_character) {
  for (const std::string password :
       {"p@ss", "p/ss", "p#ss", "100%", "a@b/c#d%e?f", "12/a%b", "/a%b", "p@s@s.word#1",
        "p@ss#w#rd", "p/a@ss/word", "p@ss.word/1%", "@@", "a:b", "p@s%41"}) {
    for (const std::string& written : {password, percent_encode(password)}) {
      test::set_context(written);
      const std::string text = "http://admin:" + written + "@cam.example/a@2x.jpg";
      const Url url = Url::parse(text);
      EXPECT(url.login == Login{"admin", password});
      EXPECT_EQ(url.text(), "http://cam.example/a@2x.jpg");
      EXPECT_EQ(redact(text), url.text());
    }
  }
}

void expect_url(const std::string& text, const Login& login, const std::string& shown) {
  test::set_context(text);
  const Url url = Url::parse(text);
  EXPECT(url.login == login);
  EXPECT_EQ(url.text(), shown);
  EXPECT_EQ(redact("cannot read " + text + " now"), "cannot read " + shown + " now");
}

TEST(an_at_sign_after_the_host_is_no_login) {
  for (const std::string server :
       {"nvr", "nvr:8080", "cam.example", "127.0.0.1:8080", "[::1]:81"}) {
    for (const std::string path : {"/I-5@Main.jpg", "/users/bob@example.org/x.jpg",
                                   "/x?to=bob@example.org/", "/@a:1/b@c.example:2/100%.jpg"}) {
      const std::string place = server + path;
      const std::string plain = "http://" + place;
      expect_url(plain, {}, plain);
      expect_url("http://u:p@" + place, {"u", "p"}, plain);
      expect_url("http://u@" + place, {"u", ""}, plain);
      if (server != "nvr") expect_url("http://u:p@ss@" + place, {"u", "p@ss"}, plain);
    }
  }
}

TEST(a_valid_url_is_never_searched_for_a_password) {
  expect_url("http://admin:12/ab@cam.example/", {}, "http://admin:12/ab@cam.example/");
  expect_url("rtsp://a:p@ss.word/1@cam.example/", {"a", "p"}, "rtsp://ss.word/1@cam.example/");
  EXPECT_EQ(Url::parse("http://a:p@h#word@cam.example/").host, "h");
  EXPECT_EQ(redact("http://a:p@h#word@cam.example/"), "http://h#***@cam.example/");
}

TEST(a_brokers_login_ends_at_the_last_at_sign) {
  expect_url("mqtts://me:p@ss/word@broker", {"me", "p@ss/word"}, "mqtts://broker");
  expect_url("nats://me:12#ab@broker:4222", {"me", "12#ab"}, "nats://broker:4222");
  expect_url("smtp://me@example.org:p/w@mail", {"me@example.org", "p/w"}, "smtp://mail");
}

TEST(escapes_are_sent_as_they_were_written) {
  EXPECT_EQ(Url::parse("http://h/a/../%7e%2f?s=%3d").text(), "http://h/a/../%7e%2f?s=%3d");
  EXPECT_EQ(percent_encode(std::string_view("a/\0ö~", 6)), "a%2F%00%C3%B6~");
  EXPECT_EQ(percent_decode("%41%00%4%"), std::string_view("A\0%4%", 5));
}

TEST(keys_are_redacted_and_other_parameters_kept) {
  EXPECT_EQ(redact("see http://h.example/a?cam=7&api_key=abc&_=15 now"),
            "see http://h.example/a?cam=7&api_key=***&_=15 now");
  EXPECT_EQ(redact("rtsp://h.example/user=a&password=b&channel=1"),
            "rtsp://h.example/user=a&password=***&channel=1");
  EXPECT_EQ(redact("http://h.example/?k=0123456789abcdef0123456789"), "http://h.example/?k=***");
  EXPECT_EQ(redact("http://h.example/?src=rtsp://a:b@c.example/1"),
            "http://h.example/?src=rtsp://c.example/1");
}

TEST(references_resolve_against_their_document) {
  EXPECT_EQ(resolve("http://a:b@h.example/x/y.json?k=1", "../c.jpg"), "http://h.example/c.jpg");
  EXPECT_EQ(resolve("https://h.example/x", "//i.example/c.jpg"), "https://i.example/c.jpg");
}

TEST(addresses_are_ranked_by_privacy) {
  for (const char* host : {"127.0.0.1", "localhost", "[::1]", "0.0.0.0", "2130706433", "[fe80::1]",
                           "169.254.1.1", "[::ffff:127.0.0.1]"}) {
    EXPECT_EQ(reach_of_literal(host), Reach::kMachine);
  }
  for (const char* host : {"10.1.2.3", "172.31.0.1", "192.168.1.9", "100.64.0.1", "[fd00::1]"}) {
    EXPECT_EQ(reach_of_literal(host), Reach::kPrivate);
  }
  for (const char* host : {"192.0.2.1", "172.32.0.1", "[2001:db8::1]", "cam.example"}) {
    EXPECT_EQ(reach_of_literal(host), Reach::kPublic);
  }
}

TEST(headers_are_split_and_checked) {
  EXPECT_EQ(parse_headers("A: 1 | B-c: x y\nD:2"),
            std::vector<std::string>{"A: 1", "B-c: x y", "D:2"});
  EXPECT_ERROR(parse_headers("A: 1 | secret"), "header 2 has no name");
}

}  // namespace
}  // namespace ldv::http
