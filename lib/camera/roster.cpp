#include "camera/roster.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "camera/catalog/addresses.h"
#include "camera/polling/schedule.h"
#include "camera/recording/folder.h"
#include "camera/recording/recording.h"
#include "camera/sniff.h"
#include "core/error.h"
#include "core/files.h"
#include "format/json/json_writer.h"
#include "format/limits.h"
#include "format/text_decoder.h"
#include "view/selector/selector.h"

namespace ldv::camera {
namespace {

// A folder of folders and videos, as the catalogue that would list them.
std::string catalog_of_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  for (const auto& item : std::filesystem::directory_iterator(folder)) {
    const std::string name = item.path().filename();
    if (!name.starts_with('.') &&
        (item.is_directory() || content_by_name(name) == Content::kVideo)) {
      paths.push_back(item.path());
    }
  }
  if (paths.empty()) {
    throw Error(Error::Kind::kInput, catalog_title(folder) +
                                         " is a folder with no folders or videos in it. For one "
                                         "camera's pictures, set uri instead.");
  }
  std::ranges::sort(paths, natural_less,
                    [](const auto& path) -> const std::string& { return path.native(); });
  format::Json cameras = format::Json::array();
  for (const auto& path : paths) {
    cameras.add(format::Json::object().add("url", "./" + path.filename().string()));
  }
  return cameras.text();
}

}  // namespace

Roster::Roster(RosterOptions options, http::HttpClient& http, http::Request request,
               std::function<void(const Note&)> on_note)
    : options_(std::move(options)),
      http_(http),
      request_(std::move(request)),
      on_note_(std::move(on_note)) {
  if (options_.catalog.empty() == options_.uri.empty()) {
    throw Error(Error::Kind::kSetting,
                "set either catalog, to a list of cameras, or uri, to one camera.");
  }
  // A mistake in these must not wait for the network.
  static_cast<void>(Selector(options_.where));
  format::check_encoding(options_.encoding);
  if (!options_.uri.empty()) {
    const auto folder = std::filesystem::path(locate(options_.uri, ""));
    if (file_version(folder / kRecordedCatalog) != 0)
      options_.catalog = std::exchange(options_.uri, {});
  }
  if (!options_.catalog.empty()) options_.catalog = locate(options_.catalog, "");
  request_.url = options_.catalog;
  request_.max_bytes = format::kMaxDocumentBytes;
}

bool Roster::is_fetched() const { return !http::Url::parse(options_.catalog).scheme.empty(); }

void Roster::keep_in(StateFile file) {
  file_.emplace(std::move(file)).load([this](std::string_view bytes) {
    last_good_ = load_last_good(bytes, options_.catalog, options_).value_or(LastGood());
  });
}

void Roster::keep() {
  if (!file_ || !unsaved_) return;
  unsaved_ = !file_->save_secret(save_last_good(last_good_, options_.catalog, options_));
}

void Roster::load() {
  if (!options_.uri.empty()) catalog_.entries = {entry_of_uri(options_.uri)};
  try {
    if (options_.uri.empty()) load_catalog();
  } catch (const Error& error) {
    if (last_good_.entries.empty() || error.kind() == Error::Kind::kNotFound) throw;
    catalog_.entries = last_good_.entries;
    on_note_({"reload-failed",
              std::string("starting with the last good version, since ") + error.what()});
  }
  load_overrides();
}

Catalog Roster::accept(Catalog catalog, std::string_view text) {
  if (last_good_.shows_cut(text, catalog.entries)) {
    throw Error(Error::Kind::kInput,
                catalog_title(options_.catalog) +
                    " seems to be cut short in mid-line. If it is whole, end its last line.");
  }
  if (catalog.entries.empty()) {
    std::ranges::for_each(catalog.notes, on_note_);
    throw Error(Error::Kind::kSetting,
                catalog_title(options_.catalog) +
                    (options_.where.empty() ? " has no camera that may be used."
                                            : " has no camera that matches where. Its fields are " +
                                                  catalog.fields + '.'));
  }
  last_good_ = {std::string(text), catalog.entries};
  unsaved_ = true;
  return catalog;
}

bool Roster::refresh(bool fetch) {
  bool changed = false;
  const auto attempt = [&](Counter cause, bool (Roster::*reload)()) {
    try {
      changed = (this->*reload)() || changed;
    } catch (const std::exception& error) {
      on_note_({cause, std::string("keeping the last good version, since ") + error.what()});
    }
  };
  if (options_.uri.empty() && (fetch || !is_fetched()))
    attempt("reload-failed", &Roster::load_catalog);
  attempt("bad-overrides", &Roster::load_overrides);
  return changed;
}

bool Roster::load_catalog() {
  auto catalog = is_fetched() ? fetch_catalog() : read_local_catalog();
  if (!catalog) return false;
  catalog_ = std::move(*catalog);
  std::ranges::for_each(catalog_.notes, on_note_);
  return true;
}

std::optional<Catalog> Roster::fetch_catalog() {
  const http::Response response = http_.fetch(request_);
  pause_ = response.status == 401 ? Schedule::kAfterRefusal : response.retry_after;
  // No answer at all may as well be a mistake in the address, so only a service waits for one.
  away_ = response.status >= 500 || response.status == 429 || (response.status == 0 && file_);
  if (response.unchanged() && catalog_version_) return std::nullopt;
  if (!response.ok()) {
    throw Error(Error::Kind::kRead,
                "cannot fetch " + catalog_title(options_.catalog) + ": " + response.problem());
  }
  const std::uint64_t version = std::hash<std::string>()(response.body);
  if (version == catalog_version_) return std::nullopt;
  const Origin origin{response.url, response.reach, http::Url::parse(options_.catalog).server(),
                      [&](const std::string& url) { return fetch_page(url, response.reach); }};
  Catalog catalog =
      accept(read_catalog(response.body, origin, options_, catalog_.id_field), response.body);
  request_.validators = catalog.is_paged ? http::Validators() : response.validators;
  catalog_version_ = catalog.is_paged ? std::nullopt : std::optional(version);
  return catalog;
}

http::Response Roster::fetch_page(const std::string& url, http::Reach reach) {
  http::Request request{
      .url = url, .timeout = request_.timeout, .max_bytes = request_.max_bytes, .reach = reach};
  // As for the first page, a server that we were only redirected to gets no login or header.
  if (const http::Url named = http::Url::parse(options_.catalog);
      http::same_party(named, http::Url::parse(url))) {
    request.login = named.login.empty() ? request_.login : named.login;
    request.headers = request_.headers;
  }
  http::Response response = http_.fetch(std::move(request));
  pause_ = response.retry_after;
  return response;
}

std::optional<Catalog> Roster::read_local_catalog() {
  std::filesystem::path path = options_.catalog;
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  if (is_folder) path /= kRecordedCatalog;
  const bool is_listing = is_folder && file_version(path) == 0;
  const std::uint64_t version = file_version(is_listing ? path.parent_path() : path);
  if (std::exchange(catalog_version_, version) == version) return std::nullopt;
  const std::string text = is_listing
                               ? catalog_of_folder(options_.catalog)
                               : read_input(path, "the catalogue", format::kMaxDocumentBytes);
  CatalogOptions options = options_;
  if (is_folder) options.encoding.clear();  // Its catalogue is our own, in UTF-8.
  return accept(read_catalog(text, {.location = path}, options, catalog_.id_field), text);
}

bool Roster::load_overrides() {
  // The file need not exist before the first change is saved to it.
  const std::uint64_t version = file_version(options_.overrides);
  if (std::exchange(overrides_version_, version) == version) return false;
  overrides_ = version == 0 ? Overrides()
                            : read_overrides(read_input(options_.overrides, "the overrides file",
                                                        format::kMaxDocumentBytes),
                                             options_.overrides, [this](const std::string& text) {
                                               on_note_({"bad-value", text});
                                             });
  return true;
}

void Roster::set_camera(const std::string& id, const std::string& uri) {
  const auto has_id = [&](const Entry& entry) { return entry.camera->id == id; };
  if (!uri.empty()) {
    edits_[id] = entry_of_uri(uri, id);
  } else if (std::ranges::any_of(catalog_.entries, has_id)) {
    edits_[id].reset();
  } else {
    edits_.erase(id);
  }
}

bool Roster::is_recorded() const {
  return !is_fetched() && std::ranges::all_of(catalog_.entries, &Entry::is_local);
}

std::vector<Entry> Roster::listed_entries() const {
  std::vector<Entry> entries;
  for (const Entry& entry : catalog_.entries) {
    if (!edits_.contains(entry.camera->id)) entries.push_back(entry);
  }
  for (const auto& [id, entry] : edits_) {
    if (entry) entries.push_back(*entry);
  }
  return entries;
}

std::vector<Entry> Roster::entries() const {
  std::vector<Entry> entries;
  for (Entry& entry : listed_entries()) {
    if (const auto found = overrides_.find(entry.camera->id); found != overrides_.end()) {
      if (found->second.enabled == false) continue;
      Camera camera = *entry.camera;
      found->second.apply(camera);
      entry.camera = std::make_shared<const Camera>(std::move(camera));
    }
    if (const std::string fault = scale_fault(*entry.camera); !fault.empty()) {
      on_note_({"bad-value", "the scale of camera " + format::excerpt(entry.camera->id) +
                                 " is ignored: " + fault});
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

Listing Roster::listing(Time interval) const {
  Listing listing;
  for (const Entry& entry : listed_entries()) {
    listing[entry.camera->id] = {entry.camera, entry.interval > 0 ? entry.interval : interval};
  }
  return listing;
}

}  // namespace ldv::camera
