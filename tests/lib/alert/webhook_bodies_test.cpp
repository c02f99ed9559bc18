#include "alert/webhook_bodies.h"

#include "tests/support/test.h"

namespace ldv::alert {
namespace {

std::string body(const BodySpec& spec, std::string_view name, std::string_view state = "raised") {
  AttributesBuilder attributes;
  attributes.add("state", state).add("name", name);
  return WebhookBodies(spec).body_of({"a b/c", kNoSeq, kSecond, 0.8125, attributes.view()});
}

TEST(values_are_escaped_for_the_body_they_go_into) {
  constexpr std::string_view kName = "\"A\" & <b>\\\n{source}";
  EXPECT_EQ(body({R"({"a":"at \"{name}","b":{name},"c":{value},"d":{none}})"}, kName),
            R"({"a":"at \"\"A\" & <b>\\\n{source}","b":"\"A\" & <b>\\\n{source}",)"
            R"("c":0.8125,"d":null})");
  EXPECT_EQ(body({.body_template = "t={name}&v={{rounded}}",
                  .content_type = "application/x-www-form-urlencoded"},
                 kName),
            "t=%22A%22%20%26%20%3Cb%3E%5C%0A%7Bsource%7D&v=0.81");
  EXPECT_EQ(body({.body_template = "<a>{name}</a>", .content_type = "text/xml"}, kName),
            "<a>&quot;A&quot; &amp; &lt;b&gt;\\\n{source}</a>");
  EXPECT_EQ(body({"{ {name} }"}, kName), "{ " + std::string(kName) + " }");
}

TEST(a_name_cannot_mention_or_link_in_a_chat) {
  const std::string picture = "http://host/{source}/a_b";
  EXPECT_EQ(body({.preset = Preset::kSlack, .picture_uri = picture}, "<!channel>"),
            R"({"text":"Jam at &lt;!channel&gt;: congestion is 0.81.\nhttp://host/a%20b%2Fc/a_b",)"
            R"("mrkdwn":false})");
  EXPECT_EQ(body({.preset = Preset::kDiscord, .picture_uri = picture}, "[x](y)", "cleared"),
            R"({"content":"The jam at \\[x\\](y) has cleared.\nhttp://host/a%20b%2Fc/a_b",)"
            R"("allowed_mentions":{"parse":[]}})");
}

TEST(a_preset_names_the_zone_and_gives_no_link_to_loopback) {
  AttributesBuilder attributes;
  attributes.add("state", "cleared").add("name", "A_1").add("zone", "north");
  const Reading reading = {"a/north", kNoSeq, kSecond, 0.1, attributes.view()};
  for (const char* host : {"127.0.0.1:8080", "localhost", "[::1]:8080"}) {
    const std::string picture = std::string("http://") + host + "/{source}";
    EXPECT_EQ(WebhookBodies({.preset = Preset::kSlack, .picture_uri = picture}).body_of(reading),
              R"x({"text":"The jam at A_1 (north) has cleared.","mrkdwn":false})x");
  }
}

TEST(a_preset_names_a_jam_s_carriageway_and_has_other_words_for_a_stopped_vehicle) {
  const auto told = [](const BodySpec& spec, const char* topic, const char* state) {
    AttributesBuilder fields;
    fields.add("topic", topic).add("state", state).add("name", "A1").add("carriageway", "down");
    return WebhookBodies(spec).body_of({"a", kNoSeq, kSecond, 31.6, fields.view()});
  };
  const BodySpec ntfy = {.preset = Preset::kNtfy};
  EXPECT_EQ(told(ntfy, "alert", "raised"), "Jam at A1 (down): congestion is 31.6.");
  EXPECT_EQ(told({.body_template = "Stau", .preset = Preset::kNtfy}, "stopped", "raised"),
            "A vehicle has stopped at A1, and has stood for 32 s.");
  EXPECT_EQ(told(ntfy, "stopped", "cleared"), "The stopped vehicle at A1 has gone.");
  const BodySpec own = {.body_template = "Stau", .stopped_template = "Panne: {state}"};
  EXPECT_EQ(told(own, "stopped", "cleared"), "Panne: cleared");
  EXPECT_EQ(told(own, "alert", "raised"), "Stau");
}

TEST(ntfy_telegram_and_teams_get_what_they_document) {
  const auto sent = [](Preset preset, const std::string& uri = "") {
    const WebhookBodies bodies({.preset = preset, .picture_uri = "http://h/{source}"}, uri);
    return bodies.content_type() + ' ' +
           bodies.body_of({"a", kNoSeq, 0, 0.5, AttributesBuilder().add("name", "\"*").view()});
  };
  EXPECT_EQ(sent(Preset::kNtfy), "text/plain; charset=utf-8 \"*: 0.5\nhttp://h/a");
  EXPECT_EQ(sent(Preset::kTelegram, "https://h/bot1:k/sendMessage?chat_id=%40jams"),
            R"(application/json {"chat_id":"@jams","text":"\"*: 0.5\nhttp://h/a"})");
  EXPECT_EQ(sent(Preset::kTeams),
            R"(application/json {"type":"message","attachments":[{)"
            R"("contentType":"application/vnd.microsoft.card.adaptive","content":{)"
            R"("type":"AdaptiveCard","version":"1.2","body":[{"type":"RichTextBlock",)"
            R"("inlines":[{"type":"TextRun","text":"\"*: 0.5"}]}],"actions":[{)"
            R"("type":"Action.OpenUrl","title":"Picture","url":"http://h/a"}]}}]})");
}

TEST(a_plain_template_gives_the_words_of_a_preset) {
  EXPECT_EQ(body({.body_template = "Stau: \"{name}\"", .preset = Preset::kSlack}, "A&B"),
            R"({"text":"Stau: \"A&amp;B\"","mrkdwn":false})");
}

TEST(each_state_has_its_template_and_no_data_never_reads_as_cleared) {
  EXPECT_EQ(body({"{state}", "clear"}, "", "cleared"), "clear");
  EXPECT_EQ(body({"{name} {state}", "clear"}, "", "no-data"), "a b/c no-data");
  EXPECT_EQ(body({"jam", "clear", "lost"}, "", "no-data"), "lost");
  EXPECT_EQ(body({}, "A"),
            R"({"source":"a b/c","time":1,"value":0.8125,"state":"raised","name":"A"})");
}

TEST(a_template_that_gives_broken_json_is_refused) {
  EXPECT_ERROR(WebhookBodies({R"({"text":"{name})"}), "does not give JSON");
}

}  // namespace
}  // namespace ldv::alert
