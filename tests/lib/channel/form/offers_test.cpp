#include "channel/form/titles.h"
#include "tests/lib/channel/office.h"
#include "tests/support/test.h"

namespace ldv::channel::form {
namespace {

std::string inputs_of(const std::string& page) {
  return all_between(page.substr(page.find("<form")), " name=\"", '"');
}

std::string options_of(const std::string& page) {
  return all_between(page, "<option value=\"", '"');
}

TEST(identifiers_become_titles) {
  for (const auto& [name, title] : {std::pair("StationsForMe", "Stations for me"),
                                    {"patient_FirstName", "Patient first name"},
                                    {"patientID", "Patient ID"},
                                    {"GPSFix2", "GPS fix2"},
                                    {"myLat", "My latitude"},
                                    {"größe_cm", "Größe cm"},
                                    {"_", "_"},
                                    {"round(away, 1)", "round(away, 1)"}}) {
    EXPECT_EQ(title_of(name), title);
    EXPECT(spells(title, name) || name == std::string("_"));
  }
}

TEST(a_form_asks_for_no_id_and_lists_what_is_known) {
  Office office(kClinics, kClinicOptions);
  office.bench.sql("UPSERT INTO Patients {id: 222, latitude: 51, longitude: 10}");
  const std::string page = office.get("/channels/StationsForMe");
  EXPECT(holds(page, "<h1>Stations for me</h1>") && holds(page, "class=\"place\""));
  EXPECT_EQ(inputs_of(page), "eligibility ldv-other.eligibility latitude longitude note e-mail");
  EXPECT_EQ(options_of(page), "65 and older everyone");
  EXPECT_EQ(inputs_of(office.get("/datasets/Patients")), "latitude longitude note e-mail");
}

TEST(mistakes_are_told_on_the_form_before_any_mail) {
  Office office(kClinics, kClinicOptions);
  const auto mistakes = [&](const std::string& path, Office::Fields fields) {
    fields.emplace_back("e-mail", "a@example.org");
    return office.mistakes_in(path, fields);
  };
  EXPECT_EQ(mistakes("/channels/StationsForMe", {{"eligibility", "65+"}}),
            R"(Eligibility "65+" is not known, so it would match nothing. )"
            R"(There are "65 and older", "everyone".)");
  EXPECT_EQ(mistakes("/channels/StationsForMe",
                     {{"patient", "222"}, {"eligibility", "everyone"}, {"longitude", "1"}}),
            "Latitude is missing. It is needed the first time.");
  EXPECT_EQ(mistakes("/datasets/Patients", {{"id", "2.5"}, {"latitude", "500"}}),
            R"(ID must be a whole number, not "2.5".)"
            R"(Latitude must be a number from -90 to 90, not "500".)");
  EXPECT_EQ(mistakes("/datasets/Patients", {{"latitude", "5"}}), "Longitude is missing.");
  EXPECT_EQ(mistakes("/channels/Within", {{"y", "50"}, {"x", "10"}, {"km", "1,000"}}),
            R"(Distance "1,000" can be read in two ways. Write 1000 or 1.)");
  for (const char* km : {"0", "-1", "50%", "5 miles", "1e999", "nan"}) {
    EXPECT(holds(mistakes("/channels/Within", {{"y", "50"}, {"x", "10"}, {"km", km}}),
                 "Distance must be a number of km above 0"));
  }
  EXPECT_EQ(office.mistakes_in("/channels/Within", {{"y", "5"}, {"x", "1"}, {"e-mail", "a"}}),
            R"(Distance is missing."a" is not an e-mail address that can be used.)");
  EXPECT_EQ(office.bench.sql("SELECT * FROM Patients; SELECT * FROM ldv_requests"), "");
}

TEST(what_can_be_meant_in_only_one_way_is_taken) {
  Office office(kClinics, kClinicOptions);
  const auto subscribe = [&](const std::string& channel, Office::Fields fields) {
    fields.emplace_back("e-mail", "a@example.org");
    office.post(office.link_for("/channels/" + channel, fields));
  };
  subscribe("Within", {{"y", "47,600"}, {"x", "\u2212122.3"}, {"km", "2,5 km"}});
  subscribe("Within", {{"y", "1.500"}, {"x", "1"}, {"km", "1 000"}});
  subscribe("StationsForMe", {{"eligibility", "Everyone "}, {"latitude", "1"}, {"longitude", "1"}});
  subscribe("StationsForMe", {{"eligibility", "everyone"}, {"ldv-other.eligibility", "under 5"}});
  EXPECT_EQ(office.bench.sql("SELECT iif(channel = 1, arguments ->> 1, arguments || '') AS a "
                             "FROM ldv_subscriptions ORDER BY id"),
            R"({"a":"[47.6,-122.3,2.5]"} {"a":"[1.5,1,1000]"} {"a":"everyone"} {"a":"under 5"})");
}

TEST(values_are_listed_only_where_they_are_no_secret) {
  const std::pair<const char*, const char*> cases[] = {
      {"(v) {SELECT 1 FROM Reports r WHERE is_new(r) AND source = v}", "a"},
      {"(v) {SELECT 1 FROM Reports r, Cameras c WHERE c.id = r.source AND v = r.source}", "a b"},
      {"(v) {SELECT v FROM Reports AS r WHERE (r.kind = v OR r.kind = 'all')}", "ice"},
      {"(v) {SELECT 1 FROM Reports r WHERE v = 'all' OR r.kind = v}", ""},
      {"(v) {SELECT 1 FROM Reports r WHERE r.source IS v}", ""},
      {"(token) {SELECT 1 FROM Reports r WHERE r.source = token}", ""},
      {"(v) {SELECT 1 FROM Reports r, Cameras me WHERE is_new(r) AND me.id = v}", ""},
      {"(v) {SELECT (SELECT lat FROM Cameras WHERE id = v) FROM Reports r WHERE is_new(r)}", ""},
      {"(v) {SELECT 1 FROM Reports WHERE NOT EXISTS (SELECT 1 FROM Cameras WHERE name = v)}", ""},
      {"(v) {SELECT 1 FROM Letters l WHERE is_new(l) AND l.source = v}", ""}};
  Office office(kJams + std::string(R"(CREATE ACTIVE DATASET Letters(Report) PRIMARY KEY source;
    UPSERT INTO Letters {source: 'x', value: 1, email: 'x@example.org'};
    UPSERT INTO Reports {source: 'a', value: 1, kind: 'ice'};
    UPSERT INTO Cameras {id: 'b', name: 'B', lat: 1, lon: 1})"));
  for (const auto& [channel, listed] : cases) {
    test::set_context(channel);
    std::string text = channel;
    office.bench.sql("DROP CHANNEL IF EXISTS C; CREATE CHANNEL C" +
                     text.insert(text.find('{'), "PERIOD duration('PT1S') "));
    EXPECT_EQ(options_of(office.get("/channels/C")), listed);
  }
}

TEST(an_id_that_is_looked_up_is_checked_but_not_listed) {
  Office office(kClinics);
  office.bench.sql("UPSERT INTO Patients {id: 222, latitude: 51, longitude: 10}");
  EXPECT(!holds(office.get("/channels/StationsForMe"), "222"));
  Office::Fields fields = {{"patient", "7"}, {"eligibility", "everyone"}, {"e-mail", "a@b.org"}};
  EXPECT(office.mistakes_in("/channels/StationsForMe", fields)
             .starts_with("Patient \"7\" is not known, so it would match nothing. To use it"));
  fields[0].second = "222";
  EXPECT(office.link_for("/channels/StationsForMe", fields).starts_with("/confirm/"));
}

TEST(a_dataset_that_one_broker_keeps_for_people_is_theirs_on_every_broker) {
  Office office(kClinics + std::string(R"(
    UPSERT INTO Patients {id: 222, latitude: 51, longitude: 10, email: 'b@example.org'};
    CREATE BROKER Other AT "smtp://127.0.0.1:1" WITH {
      "from": "a@b.org", "inbox": "imap://127.0.0.1:1", "datasets": "Patients"})"));
  EXPECT_EQ(office.mistakes_in(
                "/channels/StationsForMe",
                {{"patient", "222"}, {"eligibility", "everyone"}, {"e-mail", "a@example.org"}}),
            "a@example.org has no record under Patients yet, and this needs one.");
}

TEST(every_place_is_marked_and_a_map_opens_on_what_is_public) {
  Office office(kClinics + std::string(R"(
    CREATE TYPE Trip AS {homeLat: double, homeLon: double, work_lat: double, work_lng: double};
    CREATE DATASET Trips(Trip) PRIMARY KEY homeLat;
    UPSERT INTO Patients {id: 1, latitude: -30, longitude: -30})"),
                R"("datasets": "Trips", "tiles": "http://127.0.0.1:3/{z}/{x}/{y}.png")");
  const std::string page = office.get("/datasets/Trips");
  EXPECT_EQ(all_between(page, "data-area=\"", '"'), "[[50.1,10],[50.9,10]] [[50.1,10],[50.9,10]]");
  EXPECT(holds(office.get("/files/leaflet/leaflet.min.js"), "Leaflet"));
}

TEST(a_parameter_that_is_the_owners_address_is_not_asked_for_either) {
  Office office(R"(
    CREATE TYPE Home AS CLOSED {email: string, town: string, note: string?};
    CREATE TYPE Notice AS {n: bigint, town: string};
    CREATE DATASET Homes(Home) PRIMARY KEY email;
    CREATE ACTIVE DATASET Notices(Notice) PRIMARY KEY n;
    INSERT INTO Notices VALUES (1, 'Köln');
    CREATE CHANNEL Local(me, note) PERIOD duration("PT1S") {
      SELECT n FROM Notices x JOIN Homes h USING (town) WHERE is_new(x) AND h.email = me})",
                R"("datasets": "Homes")");
  EXPECT_EQ(inputs_of(office.get("/channels/Local")),
            "note Homes.town ldv-other.Homes.town Homes.note e-mail");
  office.post(office.link_for("/channels/Local", {{"me", "b@example.org"},
                                                  {"note", "-"},
                                                  {"Homes.town", "KÖLN"},
                                                  {"e-mail", "a@example.org"}}));
  EXPECT_EQ(
      office.bench.sql("SELECT * FROM Homes; SELECT arguments FROM ldv_subscriptions"),
      R"({"email":"a@example.org","town":"Köln","note":null} {"arguments":["a@example.org","-"]})");
}

}  // namespace
}  // namespace ldv::channel::form
