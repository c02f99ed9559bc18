// The cameras as they stand: the catalogue, kept up to date, with the user's changes laid over it.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "camera/catalog/catalog.h"
#include "camera/catalog/last_good.h"
#include "camera/catalog/tuning.h"
#include "camera/listing.h"
#include "core/state_file.h"
#include "http/http_client.h"

namespace ldv::camera {

struct RosterOptions : CatalogOptions {
  std::string catalog;  // A file, a folder or a URL.
  std::string uri;      // One camera, instead.
  std::string overrides;
};

// For one thread at a time.
class Roster {
 public:
  // `request` has the login, headers and timeout with which to fetch a catalogue. Throws for
  // options that make no sense.
  Roster(RosterOptions options, http::HttpClient& http, http::Request request,
         std::function<void(const Note&)> on_note);

  bool is_fetched() const;
  // Before load(): takes the last good list from `file`. keep() saves it there if it has changed.
  void keep_in(StateFile file);
  void keep();
  // Reads everything, and throws if anything is wrong or no camera is chosen. If there is a last
  // good list, trouble with the catalogue is only a note.
  void load();
  // After load() has thrown: whether it is worth waiting for the catalogue's server.
  bool is_away() const { return away_; }
  // Reads the files that have changed, and with `fetch` a catalogue on the network too. A failure
  // is a note, and leaves things as they were. Returns whether anything has changed.
  bool refresh(bool fetch);

  // How long its server wanted to be left alone at the last fetch.
  Time pause() const { return pause_; }

  // An empty `uri` removes the camera, also from later versions of the catalogue.
  void set_camera(const std::string& id, const std::string& uri);

  // Whether every camera, even a disabled one, is a file or a folder.
  bool is_recorded() const;
  std::vector<Entry> entries() const;
  // `interval` is for the cameras that have none of their own.
  Listing listing(Time interval) const;
  const UrlChoice& url_choice() const { return catalog_.url_choice; }

 private:
  bool load_catalog();
  std::optional<Catalog> fetch_catalog();
  http::Response fetch_page(const std::string& url, http::Reach reach);
  std::optional<Catalog> read_local_catalog();
  Catalog accept(Catalog catalog, std::string_view text);
  bool load_overrides();
  std::vector<Entry> listed_entries() const;

  RosterOptions options_;
  http::HttpClient& http_;
  http::Request request_;
  std::function<void(const Note&)> on_note_;
  Catalog catalog_;
  LastGood last_good_;
  std::optional<StateFile> file_;
  bool unsaved_ = false;
  bool away_ = false;
  Overrides overrides_;
  std::map<std::string, std::optional<Entry>> edits_;
  std::optional<std::uint64_t> catalog_version_;
  std::uint64_t overrides_version_ = 0;
  Time pause_ = 0;
};

}  // namespace ldv::camera
