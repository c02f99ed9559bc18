#include "tools/watch/target.h"

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "camera/catalog/addresses.h"
#include "camera/options.h"
#include "camera/sniff.h"
#include "core/error.h"
#include "format/gzip.h"
#include "format/record.h"
#include "tools/watch/authorities.h"

namespace ldv::tools::watch {
namespace {

using camera::Content;

// Unknown bytes may be a catalogue in UTF-16.
bool is_document(std::string_view bytes) {
  return camera::sniff(bytes) == Content::kText || bytes.starts_with("\xff\xfe") ||
         bytes.starts_with("\xfe\xff") || format::is_gzip(bytes);
}

// A folder of folders or videos, and not one camera's stills.
bool is_catalog_folder(const std::string& path) {
  bool has_cameras = false;
  for (const auto& item : std::filesystem::directory_iterator(path)) {
    const std::string name = item.path().filename();
    if (name.starts_with('.')) continue;
    const Content content = camera::content_by_name(name);
    if (content == Content::kJpeg) return false;
    has_cameras |= item.is_directory() || content == Content::kVideo;
  }
  return has_cameras;
}

bool is_catalog_file(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return is_catalog_folder(path);
  if (error) {
    throw Error(Error::Kind::kNotFound,
                "cannot read \"" + path + "\": " + error.message() +
                    ". Give a camera's URL, a catalogue or a .toml file, or one of " +
                    authority_names() + '.');
  }
  std::string head(camera::kSniffSize, '\0');
  head.resize(std::ifstream(path).read(head.data(), std::ssize(head)).gcount());
  // A stream's playlist makes no sense as a file, so M3U lists cameras.
  return is_document(head) || camera::sniff(head) == Content::kPlaylist;
}

http::Response fetch_head(const std::string& url, const Values& values) {
  const auto text = [&](const char* name) { return value_or(values, name); };
  camera::Options options;
  options.timeout = parse_number(text("timeout")).value_or(options.timeout);
  options.user = text("user");
  options.password = text("password");
  options.headers = text("headers");
  http::Request request = options.catalog_request();
  request.url = url;
  request.on_data = [](const http::Response& so_far) {
    return so_far.body.size() < camera::kSniffSize ? http::Progress::kWaiting
                                                   : http::Progress::kEnough;
  };
  return http::HttpClient({text("tls-verify") != "false", text("ca-file")}).fetch(request);
}

}  // namespace

bool is_catalog(const std::string& target, const Values& values) {
  if (names_an_authority(target)) return true;
  const std::string location = camera::locate(target, "");
  const http::Url url = http::Url::parse(location);
  if (url.scheme.empty()) return is_catalog_file(location);
  if (!url.is_http()) return false;
  const std::string ending =
      format::fold_name(std::filesystem::path(url.path).extension().string());
  for (const char* known : {".csv", ".tsv", ".json", ".geojson", ".kml", ".xml"}) {
    if (ending == known) return true;
  }
  const Content promised = camera::content_by_name(url.path);
  if (promised != Content::kUnknown && promised != Content::kText) return false;

  const http::Response response = fetch_head(location, values);
  if (response.ok()) return !response.body.empty() && is_document(response.body);
  std::fprintf(stderr,
               "ldv: warning: %s: %s. It is taken for one camera; if it is a catalogue, give it "
               "with --catalog.\n",
               url.server().c_str(), response.problem().c_str());
  return false;
}

}  // namespace ldv::tools::watch
