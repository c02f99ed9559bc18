-- The application of "Building an End-to-End BAD Application" (Shirazi, Carey and Tsotras, 2021).
CREATE TYPE IF NOT EXISTS Station AS OPEN {
  id: bigint, name: string, address: string, lat: double, lon: double};
CREATE TYPE IF NOT EXISTS Opening AS OPEN {station: bigint, eligible: string, places: bigint};
CREATE TYPE IF NOT EXISTS Patient AS OPEN {id: bigint, latitude: double, longitude: double};

CREATE DATASET IF NOT EXISTS Stations(Station) PRIMARY KEY id;
CREATE ACTIVE DATASET IF NOT EXISTS Openings(Opening) PRIMARY KEY station, eligible;
CREATE ACTIVE DATASET IF NOT EXISTS Patients(Patient) PRIMARY KEY id;

-- Stations' own programs announce their free places here. Managers use the broker's pages.
CREATE FEED IF NOT EXISTS Announcements WITH {
  "adapter-name": "socket_adapter", "sockets": "127.0.0.1:10001", "type-name": "Opening"};
CONNECT FEED Announcements TO DATASET Openings;
START FEED Announcements;

CREATE CONTINUOUS PUSH CHANNEL IF NOT EXISTS AllStationsNearAddress(latitude, longitude, km)
DESCRIPTION "New appointments at every station within so many kilometres of a place."
PERIOD duration("PT10S") {
  SELECT s.name, s.address, o.eligible, o.places
  FROM Openings o JOIN Stations s ON s.id = o.station
  WHERE is_new(o) AND o.places > 0
    AND spatial_distance(create_point(latitude, longitude), create_point(s.lat, s.lon)) < km
};

CREATE CONTINUOUS PUSH CHANNEL IF NOT EXISTS StationsForMe(patient, eligibility)
DESCRIPTION "The five nearest stations with new appointments for your group. Whenever you move, say so under Patients."
PERIOD duration("PT10S") {
  SELECT s.name, s.address, o.places, round(away, 1) AS km_away
  FROM Openings o JOIN Stations s ON s.id = o.station JOIN Patients p ON p.id = patient
  LET away = spatial_distance(create_point(p.latitude, p.longitude), create_point(s.lat, s.lon))
  WHERE is_new(o) AND o.places > 0 AND o.eligible = eligibility
  ORDER BY away LIMIT 5
};
