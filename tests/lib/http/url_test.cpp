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
       {"p@ss", "p/ss", "p#ss", "100%", "a@b/c#d%e?f", "12/ab", "@@", "a:b", "p@s%41"}) {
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

TEST(a_password_may_look_like_a_host) {
  EXPECT_EQ(Url::parse("rtsp://a:p@ss.word/1@cam.example/live").login.password, "p@ss.word/1");
}

TEST(an_at_sign_in_a_path_is_no_login) {
  for (const char* text : {"http://cam.example:81/I-5@Main.jpg", "http://cam/I-5@Main.jpg"}) {
    EXPECT_EQ(Url::parse(text).text(), text);
  }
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
