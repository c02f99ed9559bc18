#include "mqtt/home_assistant.h"

#include <map>

#include "tests/support/test.h"

namespace ldv::mqtt {
namespace {

class Home {
 public:
  void hear(std::string_view source, Time minute) {
    home_.observe({source, kNoSeq, kNoTime, 0.1});
    home_.note_heard(source, minute * 60 * kSecond);
  }
  void alert(std::string_view state, double value) {
    home_.observe({"a", kNoSeq, kNoTime, value, AttributesBuilder().add("state", state).view()});
  }
  void observe(AttributesBuilder& attributes, double value) {
    home_.observe({"a", kNoSeq, kNoTime, value, attributes.view()});
  }
  void remove() { home_.remove("a"); }
  std::string retained(const std::string& topic) { return retained_[topic]; }
  std::string shown(const std::string& source) {
    const std::string base = "here/" + source + '/';
    return retained_[base + "availability"] == "online" ? retained_[base + "jammed"]
                                                        : retained_[base + "status"];
  }

 private:
  std::map<std::string, std::string> retained_;
  HomeAssistant home_{"homeassistant", "here",
                      [this](const delivery::Message& sent) { retained_[sent.topic] = sent.body; }};
};

TEST(a_source_that_falls_silent_is_not_shown_as_clear) {
  Home home;
  home.hear("gone", 0);
  home.hear("slow", 0);
  home.hear("slow", 10);
  home.hear("other", 14);
  EXPECT_EQ(home.shown("gone"), "OFF");
  home.hear("other", 30);
  EXPECT_EQ(home.shown("gone"), "no-data");
  EXPECT_EQ(home.shown("slow"), "OFF");
  home.hear("gone", 41);
  EXPECT_EQ(home.shown("gone"), "OFF");
  EXPECT_EQ(home.shown("slow"), "no-data");
}

TEST(alerts_alone_drive_the_entities) {
  Home home;
  home.alert("raised", 0.9);
  EXPECT_EQ(home.shown("a"), "ON");
  home.alert("no-data", kNullValue);
  EXPECT_EQ(home.shown("a"), "no-data");
  home.alert("cleared", 0.1);
  EXPECT_EQ(home.shown("a"), "OFF");
}

TEST(a_count_is_an_entity_once_it_is_known) {
  const auto config = [](const std::string& leaf) {
    return "homeassistant/sensor/ldv_here_a_" + leaf + "/config";
  };
  Home home;
  const auto count = [&](const Value& flow) {
    AttributesBuilder fields;
    fields.add("occupancy", 0.1).add("flow", flow).add("speed", 80.0).add("ldv.speed", Value());
    home.observe(fields, 0.1);
  };
  count({});
  EXPECT_EQ(home.retained(config("flow")), "");
  count(1200.0);
  EXPECT(home.retained(config("flow")).find("\"here/a/flow\"") != std::string::npos);
  EXPECT_EQ(home.retained("here/a/flow"), "1200");
  EXPECT_EQ(home.retained(config("speed")), "");
  count({});
  EXPECT_EQ(home.retained("here/a/flow"), "None");
  home.remove();
  EXPECT_EQ(home.retained(config("flow")) + home.retained("here/a/flow"), "");
}

TEST(a_stopped_vehicle_is_no_jam) {
  Home home;
  home.hear("a", 0);
  home.observe(AttributesBuilder().add("topic", "stopped").add("state", "raised"), 35);
  EXPECT_EQ(home.shown("a"), "OFF");
}

TEST(different_sources_have_different_ids) {
  std::set<std::string> ids;
  for (const char* source : {"a/b", "a b", "a_b", "a.b", "a_2Fb", "a%2Fb", "a-b", "a~b", "ä"}) {
    const std::string id = plain_id(source);
    EXPECT(ids.insert(id).second);
    EXPECT_EQ(id.find_first_of("/ .%~\xc3"), std::string::npos);
  }
}

}  // namespace
}  // namespace ldv::mqtt
