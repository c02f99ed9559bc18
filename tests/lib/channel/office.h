// An e-mail broker and its site without their servers, on a clock that the test sets.
#pragma once

#include "channel/mail/message.h"
#include "channel/mail/notices.h"
#include "channel/site/routes.h"
#include "tests/lib/channel/workbench.h"

namespace ldv::channel {

inline constexpr Time kMinute = 60 * kSecond;

inline bool holds(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

// What stands between each `before` and the next `after`, with spaces between.
std::string all_between(const std::string& text, const std::string& before, char after);

class Office {
 public:
  using Mails = std::vector<mail::Incoming>;
  using Fields = std::vector<std::pair<std::string, std::string>>;

  // `options` are the broker's, after its sender, site and inbox. It sends 6 mails an hour.
  explicit Office(const std::string& statements, const std::string& options = "");
  void declare_broker(const std::string& options);

  Mails send(const std::string& subject, const std::string& body = "",
             const std::string& headers = "From: a@example.org");
  // Asks by mail and confirms. Returns the last answer.
  std::string confirmed(const std::string& subject, const std::string& body,
                        const std::string& headers = "From: a@example.org");

  // These return the page, and leave its status in `code`.
  std::string get(const std::string& path, const std::string& query = "");
  std::string post(const std::string& path, const Fields& fields = {});
  // Posts a form, and returns the path of the link in the one mail that this brings.
  std::string link_for(const std::string& path, const Fields& fields);
  // Posts a form that must be refused without a mail, and returns what it says is wrong.
  std::string mistakes_in(const std::string& path, const Fields& fields);

  // Runs the statements and then every channel, and writes the mails that are due.
  Mails run(const std::string& statements = "");
  Mails write_mails();
  Mails take_mails();

  Workbench bench;
  std::string last;  // The last mail, as it is sent.
  unsigned code = 0;

 private:
  std::string answer(const http::ServerRequest& request);

  store::Database database_{bench.path, store::Access::kWrite};
  std::unique_ptr<mail::MailingList> list_;
  std::unique_ptr<mail::Notices> notices_;
  std::unique_ptr<site::Routes> routes_;
};

// The vaccine application, in small. Station n is n tenths of a degree north of 50, 10.
inline constexpr const char* kClinics = R"(
  CREATE TYPE Station AS {id: bigint, name: string, lat: double, lon: double, open: boolean?};
  CREATE TYPE Opening AS {station: bigint, eligible: string, places: bigint};
  CREATE TYPE Patient AS {id: bigint, latitude: double, longitude: double, note: string?};
  CREATE DATASET Stations(Station) PRIMARY KEY id;
  CREATE ACTIVE DATASET Openings(Opening) PRIMARY KEY station, eligible;
  CREATE ACTIVE DATASET Patients(Patient) PRIMARY KEY id;
  WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9)
  INSERT INTO Stations (id, name, lat, lon) SELECT i, 'S' || i, 50 + i / 10.0, 10 FROM n;
  INSERT INTO Openings VALUES (1, 'everyone', 0), (1, '65 and older', 0);
  CREATE CHANNEL StationsForMe(patient, eligibility) PERIOD duration("PT1S") {
    SELECT s.name, o.places FROM Openings o JOIN Stations s ON s.id = o.station, Patients p
    LET away = spatial_distance(create_point(p.latitude, p.longitude), create_point(s.lat, s.lon))
    WHERE p.id = patient AND is_new(o) AND o.places > 0 AND o.eligible = eligibility
    ORDER BY away LIMIT 3 };
  CREATE CHANNEL Within(y, x, km) PERIOD duration("PT1S") {
    SELECT s.name FROM Openings o, Stations s WHERE s.id = o.station AND is_new(o) AND places > 0
    AND spatial_distance(create_point(y, x), create_point(s.lat, s.lon)) < km };
)";
inline constexpr const char* kClinicOptions =
    R"("datasets": "Patients", "published": "Stations, Openings",
       "publishers": "north@example.org, South <south@example.org>")";
inline constexpr const char* kAllOpen =
    "UPSERT INTO Openings (station, eligible, places) SELECT id, 'everyone', 1 FROM Stations";

}  // namespace ldv::channel
