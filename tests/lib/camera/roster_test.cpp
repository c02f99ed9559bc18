#include "camera/roster.h"

#include <atomic>

#include "core/files.h"
#include "tests/support/http_server.h"
#include "tests/support/test.h"

namespace ldv::camera {
namespace {

using Lines = std::vector<std::string>;

struct RosterRig {
  explicit RosterRig(const RosterOptions& options, bool keeps = false)
      : roster(options, http, {.timeout = kNever},
               [this](const Note& note) { notes.push_back(note.text); }) {
    if (keeps) roster.keep_in({test::scratch_folder(), "cameras", "cameras0", tally});
    roster.load();
    roster.keep();
  }

  Lines ids() const {
    Lines result;
    for (const Entry& entry : roster.entries()) result.push_back(entry.camera->id);
    return result;
  }

  http::HttpClient http;
  Tally tally;
  Lines notes;
  Roster roster;
};

TEST(a_file_is_read_again_when_it_changes_and_a_bad_version_is_ignored) {
  const auto path = test::scratch_folder() / "cameras.csv";
  EXPECT_ERROR(RosterRig({.catalog = path}), "cameras.csv\": No such file");
  replace_file(path, "id,url\na,x\n");
  RosterRig rig({.catalog = path});
  EXPECT(rig.roster.is_recorded() && !rig.roster.refresh(true));
  replace_file(path, "id,url\nb,x\ncc,y\n");
  EXPECT(rig.roster.refresh(false));
  replace_file(path, "id,ur");
  EXPECT(!rig.roster.refresh(false));
  EXPECT_EQ(rig.ids(), Lines{"b", "cc"});
  EXPECT(rig.notes.at(0).starts_with("keeping the last good version"));
}

TEST(a_fetched_catalogue_outlasts_its_servers_failure) {
  std::atomic<int> turn = 0;
  const test::HttpServer server([&](const test::HttpRequest& /*request*/) -> test::HttpAnswer {
    if (++turn == 2) return {.status = 503, .headers = {{"Retry-After", "9"}}};
    return {.body = "id,url\na," + std::to_string(turn) + ".jpg\n"};
  });
  RosterRig rig({.catalog = server.url("/list?k=secret")});
  EXPECT(!rig.roster.is_recorded() && !rig.roster.refresh(false) && !rig.roster.refresh(true));
  EXPECT_EQ(rig.roster.entries().at(0).location, server.url("/1.jpg"));
  EXPECT(rig.notes.at(0).ends_with("/list\": HTTP 503 (server error)"));
  EXPECT_EQ(rig.roster.pause(), 9 * kSecond);
  EXPECT(rig.roster.refresh(true));
  EXPECT_EQ(rig.roster.entries().at(0).location, server.url("/3.jpg"));
}

TEST(a_version_that_is_cut_in_mid_line_or_matches_nothing_is_not_taken) {
  const auto path = test::scratch_folder() / "cameras.csv";
  for (const std::string end : {"\n", "\r\n", ""}) {
    const std::string whole = "id,city,url\na,Kent,1.jpg\nb,Kent,2.jpg\nc,Kent,3.jpg" + end;
    replace_file(path, whole);
    RosterRig rig({{.where = "city = 'Kent'"}, path});
    for (const std::string& text :
         {whole.substr(0, whole.find("2.jpg") + 2), whole.substr(0, whole.find("b,K") + 3),
          std::string("id,city,url\na,Renton,1.jpg\n")}) {
      test::set_context(text);
      rig.notes.clear();
      replace_file(path, text);
      EXPECT(!rig.roster.refresh(false));
      EXPECT_EQ(rig.ids(), Lines{"a", "b", "c"});
      EXPECT(rig.notes.back().starts_with("keeping the last good version"));
    }
    // A whole last line needs no end.
    replace_file(path, whole.substr(0, whole.find("\nc")));
    EXPECT(rig.roster.refresh(false));
    EXPECT_EQ(rig.ids(), Lines{"a", "b"});
  }
}

TEST(the_last_good_list_serves_the_next_start_of_the_same_job) {
  std::atomic<bool> away = false;
  const test::HttpServer server([&](const test::HttpRequest& /*request*/) -> test::HttpAnswer {
    if (away) return {.status = 503};
    return {
        .body =
            R"([{"id":"a","url":"http://camera.invalid/a.jpg","lanes":2,"open":true,"name":"07","jam-at":0.5,)"
            R"("user":"me","password":"p","interval":9}])"};
  });
  const Entry fresh = RosterRig({.catalog = server.url("/list")}, true).roster.entries().at(0);
  away = true;
  {
    const RosterRig rig({.catalog = server.url("/list")}, true);
    const Entry kept = rig.roster.entries().at(0);
    EXPECT(*kept.camera == *fresh.camera && kept.login == fresh.login);
    EXPECT(kept.location == fresh.location && kept.interval == 9 * kSecond);
    EXPECT(rig.notes.at(0).starts_with("starting with the last good version"));
  }
  using std::filesystem::perms;
  EXPECT(status(test::scratch_folder() / "cameras.default.state").permissions() ==
         (perms::owner_read | perms::owner_write));
  EXPECT_ERROR(RosterRig({{.where = "lanes = 3"}, server.url("/list")}, true), "HTTP 503");
}

TEST(overrides_in_each_form) {
  const auto folder = test::scratch_folder();
  replace_file(folder / "cameras.csv", "id,url,name\na,x,Old\nb,y,\n");
  RosterRig rig({.catalog = folder / "cameras.csv", .overrides = folder / "mine"});
  const std::string a =
      R"("name":"New","mask":"m.png","jam-at":0.5,"mute-until":"1970-01-01T00:01:00Z"})";
  for (const std::string& text :
       Lines{R"({"version":1,"cameras":{"b":{"enabled":false},"a":{)" + a + "}}",
             R"({"b":{"enabled":false},"a":{)" + a + "}",
             R"([{"id":"b","enabled":false},{"id":"a",)" + a + "]",
             "id;enabled;name;mask;jam_at;mute-until\na;;New;m.png;0,5;60\nb;no;;;;\n"}) {
    test::set_context(text);
    replace_file(folder / "mine", text);
    EXPECT(rig.roster.refresh(false));
    EXPECT_EQ(rig.ids(), Lines{"a"});
    EXPECT(
        *rig.roster.entries()[0].camera ==
        Camera{.id = "a",
               .attributes = AttributesBuilder().add("name", "New").add("mute-until", 60.0).build(),
               .mask = folder / "m.png",
               .jam_at = 0.5});
  }
  replace_file(folder / "mine", R"({"a":{"enable":false}})");
  EXPECT(!rig.roster.refresh(false));
  EXPECT(rig.notes.at(0).find("\"enable\", which is none of enabled") != std::string::npos);
  std::filesystem::remove(folder / "mine");
  EXPECT(rig.roster.refresh(false));
  EXPECT_EQ(rig.ids(), Lines{"a", "b"});
}

TEST(bad_overrides_are_named) {
  EXPECT_ERROR(read_overrides(R"({"a":{"clear-at":0.6,"jam-at":0.5}})", "f"),
               "not below its jam-at");
  EXPECT_ERROR(read_overrides(R"({"a":{"jam-at":70}})", "f"), "camera \"a\" and has jam-at \"70\"");
  EXPECT_ERROR(read_overrides(R"({"version":2})", "f"), "of version \"2\"");
}

TEST(a_folder_of_folders_is_a_catalogue) {
  const auto folder = test::scratch_folder();
  EXPECT_ERROR(RosterRig({.catalog = folder}), "set uri instead");
  for (const char* name : {"10", "9", "v1.2"}) std::filesystem::create_directory(folder / name);
  EXPECT_EQ(RosterRig({.catalog = folder}).ids(), Lines{"9", "10", "v1.2"});
}

TEST(a_mute_whose_date_can_be_read_in_two_ways_is_warned_of) {
  std::string warnings;
  const Overrides overrides = read_overrides("id,mute-until\na,01/02/1970\nb,13/01/1970\n", "f",
                                             [&](const std::string& text) { warnings += text; });
  EXPECT(overrides.at("a").mute_until == 24 * kHour);
  EXPECT(warnings.find("\"01/02/1970\", which is taken to have the month first") != kNowhere);
  EXPECT(warnings.find("13/01") == kNowhere);
}

}  // namespace
}  // namespace ldv::camera
