#include "channel/mail/message.h"

#include "channel/mail/own_words.h"
#include "tests/support/test.h"

namespace ldv::channel::mail {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& headers, const std::string& body) {
  return own_lines(read_message("From: a@example.org\r\n" + headers + "\r\n\r\n" + body).text,
                   "alerts@example.org");
}

TEST(only_one_plain_address_is_an_address) {
  EXPECT_EQ(read_mailbox(" o'brien+x@example.org ").value_or(Mailbox()).address,
            "o'brien+x@example.org");
  EXPECT_EQ(read_mailbox("\"Å, B\" <a@bücher.example>").value_or(Mailbox()).address,
            "a@xn--bcher-kva.example");
  for (const char* text :
       {"", "a", "a@", "@example.org", "a@example.org, b@example.org", "a@example.org b",
        "a b@example.org", "a@example.org\r\nBcc: b", "\"a>b\"@example.org", "a@[127.0.0.1]",
        "a%b@example.org", "\xFF@example.org"}) {
    test::set_context(text);
    EXPECT(!read_mailbox(text));
  }
}

TEST(what_is_quoted_or_signed_is_not_the_senders_own) {
  const char* plain = "Content-Type: text/plain";
  const Lines yes = {"Yes"};
  EXPECT_EQ(lines_of(plain, "Yes\r\n\r\nOn Monday, Alerts wrote:\r\n> Unsubscribe\r\n"), yes);
  EXPECT_EQ(
      lines_of(plain,
               "On Monday, Alerts <\r\nalerts@example.org> wrote:\r\n\r\n> Hello\r\n\r\nYes\r\n"),
      yes);
  EXPECT_EQ(lines_of(plain, "Yes\r\n-- \r\nkm: 5\r\n"), yes);
  EXPECT_EQ(lines_of(plain, "Yes\r\n\r\nVon: Alerts <alerts@example.org>\r\nkm: 5\r\n"), yes);
  EXPECT_EQ(lines_of(plain, "Yes\r\n-----Original Message-----\r\nkm: 5\r\n"), yes);
  EXPECT_EQ(lines_of("Content-Type: text/html",
                     "<head><style>p{}</style></head><div>Yes</div><div>Alerts "
                     "wrote:</div><blockquote>km: 5</blockquote>"),
            yes);
}

TEST(text_is_decoded_from_any_character_set_and_wrapping) {
  EXPECT_EQ(lines_of("Content-Type: text/plain; charset=iso-8859-1\r\nContent-Transfer-Encoding: "
                     "quoted-printable",
                     "town: M=FCn=\r\nchen"),
            Lines{"town: München"});
  EXPECT_EQ(
      lines_of("Content-Type: text/plain; charset=koi8-r\r\nContent-Transfer-Encoding: base64",
               "7c/Ty9fB"),
      Lines{"Москва"});
  EXPECT_EQ(lines_of("Content-Type: text/plain; format=flowed", "group: 65 and \r\nolder\r\nkm: 5"),
            (Lines{"group: 65 and older", "km: 5"}));
  EXPECT_EQ(lines_of("Content-Type: text/html; charset=windows-1252",
                     "<p>town:&nbsp;<b>Z\xFCrich</b>\n &amp; &lt;x&gt;<br>km: 5"),
            (Lines{"town: Zürich & <x>", "km: 5"}));
}

TEST(a_line_break_in_a_subject_makes_no_header) {
  const std::string bytes = write_message({.from = {"Ålerts", "alerts@example.org"},
                                           .to = "a@example.org",
                                           .id = "1@example.org",
                                           .subject = "Kø\r\nBcc: b@example.org",
                                           .text = "Kø\n.\n",
                                           .html = "<p>",
                                           .in_reply_to = "x>\r\nBcc: b@example.org",
                                           .unsubscribe = {"http://h/u"}});
  EXPECT(bytes.find("\nBcc") == std::string::npos);
  EXPECT(std::ranges::all_of(bytes, [](char c) { return static_cast<unsigned char>(c) < 0x80; }));
  const Incoming read = read_message(bytes);
  EXPECT_EQ(read.subject, "Kø  Bcc: b@example.org");
  EXPECT_EQ(own_lines(read.text, "@"), (Lines{"Kø", "."}));
  EXPECT(read.is_automatic);
}

}  // namespace
}  // namespace ldv::channel::mail
