#include "tools/watch/target.h"

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "camera/catalog/addresses.h"
#include "camera/options.h"
#include "camera/polling/schedule.h"
#include "camera/recording/dating.h"
#include "camera/sniff.h"
#include "core/backoff.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "format/gzip.h"
#include "format/record.h"
#include "tools/watch/authorities.h"
#include "tools/watch/job.h"

namespace ldv::tools::watch {
namespace {

using camera::Content;

// Unknown bytes may be a catalogue in UTF-16.
bool is_document(std::string_view bytes) {
  return camera::sniff(bytes) == Content::kText || bytes.starts_with("\xff\xfe") ||
         bytes.starts_with("\xfe\xff") || format::is_gzip(bytes);
}

// A server that is starting, or a proxy before it, may send nothing or a web page for any address.
bool tells_kind(const http::Response& response) {
  const std::string head =
      lower(trim(std::string_view(response.body).substr(0, camera::kSniffSize)));
  const std::string_view text =
      std::string_view(head).substr(head.starts_with("\xef\xbb\xbf") ? 3 : 0);
  const auto has = [&](std::string_view tag) { return text.find(tag) != kNowhere; };
  const bool is_page = text.starts_with('<') &&
                       (has("<html") || has("<!doctype html") || text.starts_with("<head>") ||
                        text.starts_with("<body") || text.starts_with("<h1"));
  return response.ok() && !text.empty() && !is_page;
}

// A folder of folders or videos. Not one camera's stills, nor videos whose names differ only in
// their times.
bool is_catalog_folder(const std::string& path) {
  bool has_cameras = false;
  std::optional<std::string> series;
  for (const auto& item : std::filesystem::directory_iterator(path)) {
    const std::string name = item.path().filename();
    if (name.starts_with('.')) continue;
    const Content content = camera::content_by_name(name);
    if (content == Content::kJpeg) return false;
    has_cameras |= item.is_directory();
    if (content != Content::kVideo) continue;
    const std::string stem = item.path().stem();
    const std::string rest = camera::without_times(stem);
    if (!series) series = rest;
    has_cameras |= rest == stem || rest != series;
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

http::Response fetch_head(const std::string& url, const Values& values,
                          const std::stop_token& stop = {}) {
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
  http::HttpClient client({text("tls-verify") != "false", text("ca-file")});
  const std::stop_callback cut_short(stop, [&] { client.stop(); });
  return client.fetch(request);
}

bool was_catalog_last_time(const std::string& target, const Values& values) {
  const std::string folder = value_or(values, "state-dir", default_state_dir(target).c_str());
  return file_version(folder + "/ldvcamsrc.default.state") != 0;
}

}  // namespace

TargetKind kind_of(const std::string& target, const Values& values) {
  if (names_an_authority(target)) return {true};
  const std::string location = camera::locate(target, "");
  const http::Url url = http::Url::parse(location);
  if (url.scheme.empty()) return {is_catalog_file(location)};
  if (!url.is_http()) return {};
  const std::string ending =
      format::fold_name(std::filesystem::path(url.path).extension().string());
  for (const char* known : {".csv", ".tsv", ".json", ".geojson", ".kml", ".xml"}) {
    if (ending == known) return {true};
  }
  const Content promised = camera::content_by_name(url.path);
  if (promised != Content::kUnknown && promised != Content::kText) return {};

  const http::Response response = fetch_head(location, values);
  if (tells_kind(response)) return {is_document(response.body)};
  const std::string problem =
      response.ok() ? "its answer is empty, or a web page" : response.problem();
  const bool guess = was_catalog_last_time(target, values);
  std::fprintf(stderr,
               "ldv: warning: %s: %s. It is taken for %s until it answers. --uri or --catalog says "
               "which it is.\n",
               url.server().c_str(), problem.c_str(),
               guess ? "a catalogue, as last time," : "one camera");
  return {guess, true};
}

SecondLook::SecondLook(const std::string& target, const Values& values)
    : thread_([this, url = camera::locate(target, ""), values](const std::stop_token& stop) {
        constexpr Backoff kPauses = {kSecond, 60 * kSecond};
        Time wait = kPauses.first;
        for (unsigned failures = 1; pause(wait, stop); ++failures) {
          const http::Response response = fetch_head(url, values, stop);
          if (tells_kind(response)) {
            is_catalog_ = is_document(response.body);
            return;
          }
          const bool denied = response.status == 401 || response.status == 403;
          wait = std::max(denied ? camera::Schedule::kAfterRefusal : kPauses.pause(failures),
                          response.retry_after);
        }
      }) {}

}  // namespace ldv::tools::watch
