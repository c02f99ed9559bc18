#include "tools/camera_arguments.h"

#include <cstdio>

namespace ldv::tools {

std::vector<Argument> camera_arguments(camera::Options& options) {
  return {
      {"CATALOG", &options.catalog, "A file or URL of CSV, JSON, GeoJSON, KML or XML, or a folder"},
      {"--encoding", &options.encoding, "The catalogue's encoding, such as windows-1251"},
      {"--where", &options.where, "Only the cameras that match this selector"},
      {"--in-service-only,!--no-in-service-only", &options.in_service_only,
       "Leave out those that are marked as out of service"},
      {"--id-field", &options.id_field, "The field with a camera's id"},
      {"--url-field", &options.url_field, "The field with its URL"},
      {"--name-field", &options.name_field, "The field with its name"},
      {"--lat-field", &options.lat_field, "The field with its latitude"},
      {"--lon-field", &options.lon_field, "The field with its longitude"},
      {"--url-template", &options.url_template, "Makes URLs, as in https://host/{filename}"},
      {"--overrides", &options.overrides, "A JSON or CSV file of changes by camera id"},
      {"--timeout", &options.timeout, "How long a request has to finish"},
      {"--user", &options.user, "For a catalogue and cameras with no login of their own"},
      {"--password", &options.password, "The password of that user", "LDV_PASSWORD"},
      {"--headers", &options.headers, "As \"Name: value | Name: value\"", "LDV_HEADERS"},
      {"--ca-file", &options.ca_file, "A PEM file of authorities to trust"},
      {"--tls-verify,!--no-tls-verify", &options.tls_verify,
       "Refuse bad certificates (the default)"},
      {"--trusted-hosts", &options.trusted_hosts,
       "Hosts that a fetched catalogue may name on any network, and that get the login"},
  };
}

std::vector<camera::Entry> load_cameras(const camera::Options& options, http::HttpClient& http,
                                        camera::UrlChoice* choice) {
  camera::Roster roster(options, http, options.catalog_request(), [](const camera::Note& note) {
    std::fprintf(stderr, "ldv: warning: %s\n", note.text.c_str());
  });
  roster.load();
  if (choice != nullptr) *choice = roster.url_choice();
  return roster.entries();
}

}  // namespace ldv::tools
