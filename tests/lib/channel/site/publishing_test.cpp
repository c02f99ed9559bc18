#include "tests/lib/channel/office.h"
#include "tests/support/test.h"

namespace ldv::channel::site {
namespace {

// Two publishers have signed in, and the northern one has a station with an opening.
class PublishingOffice : public Office {
 public:
  PublishingOffice() : Office(kClinics, kClinicOptions) {
    id = all_between(get(north + "/Stations"), R"(name="id" value=")", '"');
    post(north + "/Stations", station("<Hall>"));
    post(north + "/Openings", opening("5"));
  }

  Fields station(const std::string& name, const std::string& open = "true") const {
    return {{"id", id}, {"name", name}, {"lat", "60"}, {"lon", "10"}, {"open", open}};
  }
  Fields opening(const std::string& places, const std::string& group = "Everyone") const {
    return {{"station", id}, {"eligible", group}, {"places", places}};
  }
  static Fields removal(Fields fields) {
    fields.emplace_back("ldv-remove", "1");
    return fields;
  }
  std::string published() {
    return bench.sql(
        "SELECT name, open, eligible, places FROM Stations s LEFT JOIN Openings "
        "ON id = station WHERE s.id > 9 ORDER BY eligible");
  }

  std::string north = link_for("/publish", {{"e-mail", "north@example.org"}});
  std::string south = link_for("/publish", {{"e-mail", "SOUTH@example.org"}});
  std::string id;
};

constexpr const char* kHall = R"({"name":"<Hall>","open":true,"eligible":"everyone","places":5})";

TEST(a_publisher_adds_changes_and_removes_records) {
  PublishingOffice office;
  EXPECT(holds(office.get("/"), "href=\"publish\""));
  office.post(office.north + "/Stations", office.station("<Hall>"));  // A double click.
  EXPECT_EQ(office.published(), kHall);
  EXPECT_EQ(all_between(office.get(office.north), "<dd>", '<'),
            "&#60;Hall&#62; 60 10 yes &#60;Hall&#62; everyone 5");
  const std::string change = office.get(office.north + "/Stations", "id=" + office.id);
  EXPECT(holds(change, "Change in Stations") && holds(change, R"(value="true" selected)"));

  office.post(office.north + "/Stations", office.station("Annex", ""));
  office.post(office.north + "/Openings", office.opening("1,500"));
  office.post(office.north + "/Openings", office.opening("2", "under 5"));
  EXPECT_EQ(office.published(),
            R"({"name":"Annex","open":null,"eligible":"everyone","places":1500} )"
            R"({"name":"Annex","open":null,"eligible":"under 5","places":2})");
  EXPECT_EQ(office.mistakes_in(office.north + "/Openings", office.opening("2.5", "")),
            R"(Eligible is missing.Places must be a whole number, not "2.5".)");

  const Office::Fields station = PublishingOffice::removal({{"id", office.id}});
  EXPECT_EQ(office.mistakes_in(office.north + "/Stations", station),
            "That still has Openings. Remove those first.");
  for (const char* group : {"everyone", "under 5"})
    office.post(office.north + "/Openings", PublishingOffice::removal(office.opening("", group)));
  office.post(office.north + "/Stations", station);
  EXPECT_EQ(office.published(), "");
}

TEST(a_publisher_can_neither_see_nor_touch_what_is_not_theirs) {
  PublishingOffice office;
  const std::string stations = office.south + "/Stations";
  const std::string openings = office.south + "/Openings";
  for (const std::string& page :
       {office.get(office.south), office.get(stations, "id=" + office.id), office.get(openings)}) {
    EXPECT(!holds(page, "Hall"));
  }
  EXPECT(holds(office.mistakes_in(stations, office.station("Mine")), "does not belong to SOUTH@"));
  for (const char* group : {"everyone", "a new group"}) {
    EXPECT_EQ(office.mistakes_in(openings, office.opening("0", group)),
              "Station must be one of your own Stations. Add one there first.");
  }
  EXPECT(holds(office.mistakes_in(stations, PublishingOffice::removal(office.station(""))),
               "no such record"));
  office.mistakes_in(openings, PublishingOffice::removal(office.opening("", "everyone")));
  office.mistakes_in(office.south + "/Patients", {{"latitude", "1"}, {"longitude", "1"}});
  office.id = "1";  // The operator's.
  office.mistakes_in(stations, office.station("Mine"));
  office.mistakes_in(openings, office.opening("9"));
  EXPECT_EQ(office.published(), kHall);
  EXPECT_EQ(office.bench.sql("SELECT sum(places) AS n FROM Openings"), R"({"n":5})");
}

TEST(where_the_operator_keeps_the_stations_it_may_give_one_to_a_publisher) {
  PublishingOffice office;
  office.declare_broker(R"("published": "Openings", "publishers": "south@example.org")");
  office.mistakes_in(office.south + "/Openings", office.opening("1", "other"));
  office.id = "2";
  EXPECT(holds(office.post(office.south + "/Openings", office.opening("1")), "been published"));
}

TEST(a_stranger_has_no_way_in) {
  PublishingOffice office;
  EXPECT(holds(office.mistakes_in("/publish", {{"e-mail", "a@example.org"}}), "is not one of"));
  office.mistakes_in("/datasets/Openings", office.opening("0"));
  EXPECT(!holds(office.confirmed("Update Openings", "station: " + office.id + "\nplaces: 0",
                                 "From: north@example.org"),
                "carried out"));
  const std::string leaving =
      all_between(mail::read_message(office.last).text, "unsubscribe/", '\n');
  for (const std::string& token : {leaving, std::string(32, '0'), std::string()})
    office.mistakes_in("/publish/" + token + "/Openings", office.opening("0"));
  EXPECT_EQ(office.published(), kHall);
}

TEST(a_link_ends_with_time_with_signing_out_and_with_the_list) {
  PublishingOffice office;
  const auto works = [&](const std::string& link) {
    office.get(link);
    return office.code == 200;
  };
  const std::string second = office.link_for("/publish", {{"e-mail", "north@example.org"}});
  office.post(second);
  EXPECT(!works(office.north) && !works(second) && works(office.south));
  office.bench.now += 12 * kHour;
  EXPECT(!works(office.south));
  const std::string third = office.link_for("/publish", {{"e-mail", "north@example.org"}});
  EXPECT(works(third));
  office.declare_broker(R"("published": "Stations", "publishers": "south@example.org")");
  EXPECT(!works(third));
}

}  // namespace
}  // namespace ldv::channel::site
