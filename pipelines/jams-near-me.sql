-- The newest alert of each camera. Its name and place come along from the catalogue.
CREATE TYPE IF NOT EXISTS Alert AS OPEN {
  source: string, state: string, value: double?, name: string?, lat: double?, lon: double?};
CREATE ACTIVE DATASET IF NOT EXISTS Alerts(Alert) PRIMARY KEY source;

CREATE CONTINUOUS PUSH CHANNEL IF NOT EXISTS JamsNearMe(latitude, longitude, km)
DESCRIPTION "Tells you when a jam forms or clears within so many kilometres of a place."
PERIOD duration("PT10S") {
  SELECT coalesce(a.name, a.source) AS road,
         iif(a.state = 'raised', 'jammed', 'clear again') AS traffic,
         round(away, 1) AS km_away
  FROM Alerts a
  LET away = spatial_distance(create_point(latitude, longitude), create_point(a.lat, a.lon))
  WHERE is_new(a) AND a.state IN ('raised', 'cleared') AND away < km
  ORDER BY away
};
