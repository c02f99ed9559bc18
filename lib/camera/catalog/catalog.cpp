#include "camera/catalog/catalog.h"

#include <algorithm>
#include <map>
#include <utility>

#include "camera/catalog/identity.h"
#include "camera/catalog/layout.h"
#include "camera/catalog/service.h"
#include "camera/catalog/tuning.h"
#include "camera/catalog/url_template.h"
#include "camera/words.h"
#include "core/error.h"
#include "core/text.h"
#include "view/selector/selector.h"

namespace ldv::camera {
namespace {

// A published catalogue must not make us hammer a server.
constexpr Time kShortestFetchedInterval = kSecond;

enum class Role { kAttribute, kNone, kTuning, kInterval, kUser, kPassword };

// Names that a reading, or a line of `ldv cameras list`, uses for something else.
bool is_taken(std::string_view name) {
  return is_any(name, {"source", "seq", "time", "topic", "value", "level", "status", "detail",
                       "occupancy", "motion", "camera", "zone", "id", "url", "name", "lat", "lon"});
}

// What GeoJSON, ArcGIS and KML say of their own structure.
bool is_syntax(const Column& column) {
  return is_any(column.name, {"geometry.type", "geometryType", "styleUrl", "schemaUrl"}) ||
         (column.name == "type" && column.cells[0].text == "Feature");
}

bool lists_host(std::string_view hosts, const http::Url& url) {
  return std::ranges::any_of(list_items(lower(hosts)), [&](const std::string& item) {
    return is_any(item, {"*", url.host, url.server()});
  });
}

class Builder {
 public:
  Builder(const Table& table, const Layout& layout, const Origin& origin,
          const CatalogOptions& options)
      : table_(table),
        layout_(layout),
        origin_(origin),
        options_(options),
        fetched_(!http::Url::parse(origin.location).scheme.empty()) {
    for (const Column& column : table.columns()) {
      fields_.push_back({&column, role_of(column),
                         (is_taken(column.name) ? "catalog." : "") + http::redact(column.name)});
    }
  }

  Catalog build(const Selector& selector) {
    for (const std::string& problem : table_.bad_rows())
      note("bad-record", problem + "; it is left out");
    for (const std::size_t row : layout_.lacking)
      note("no-url", table_.place(row) + " has no usable URL; it is left out");
    if (layout_.rival != nullptr) {
      note("guessed-url", "the pictures are taken to be in " +
                              quoted(*layout_.candidates[0].column) + ", but may be in " +
                              quoted(*layout_.rival) +
                              ". Run ldv cameras check, which tries both, and set url-field");
    }
    if (!layout_.advice.empty()) note("guessed-url", layout_.advice);
    if (layout_.position.guessed) {
      note("guessed-position", "the latitude is taken to be \"" + layout_.position.lat->name +
                                   "\"; if it is not, set lat-field and lon-field");
    }
    Catalog catalog;
    catalog.fields = table_.names();
    catalog.id_field = layout_.id != nullptr ? layout_.id->name : "";
    const std::vector<std::string> ids = make_ids();
    const std::vector<bool> idle =
        options_.in_service_only ? find_out_of_service(table_) : std::vector<bool>(table_.rows());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (idle[layout_.rows[i]]) continue;
      Entry entry = make_entry(ids[i], layout_.rows[i], layout_.addresses[i]);
      if (!matches(selector, entry)) continue;
      if (const std::string refusal = admit(entry); !refusal.empty()) {
        note("refused", "camera \"" + ids[i] + "\" " + refusal);
        continue;
      }
      add_samples(entry, layout_.rows[i], catalog.url_choice);
      catalog.entries.push_back(std::move(entry));
    }
    catalog.url_choice.in_doubt = layout_.rival != nullptr;
    for (auto& [cause, first] : notes_) {
      const std::string more =
          first.count > 1 ? " (and " + std::to_string(first.count - 1) + " more like it)" : "";
      catalog.notes.push_back({cause, catalog_title(origin_.location) + ": " + first.text + more});
    }
    return catalog;
  }

 private:
  struct Field {
    const Column* column;
    Role role;
    std::string attribute;
  };
  struct FirstNote {
    std::string text;
    std::size_t count = 0;
  };

  Role role_of(const Column& column) const {
    const std::string key = format::fold_name(column.name);
    if (&column == layout_.position.lat || &column == layout_.position.lon || column.name.empty() ||
        is_syntax(column) || (&column == layout_.id && key == "id") ||
        (&column == layout_.name && key == "name")) {
      return Role::kNone;
    }
    if (is_any(key, {"zones", "clearat", "jamat", "muteuntil"})) return Role::kTuning;
    // Without zones, a column of this name is the catalogue's own.
    if (key == "distances" && table_.find_whole("zones") != nullptr) return Role::kTuning;
    if (key == "mask") return fetched_ ? Role::kNone : Role::kTuning;
    if (key == "interval") return Role::kInterval;
    if (is_any(key, {"user", "username"}) && table_.find_whole("password") != nullptr)
      return Role::kUser;
    if (key == "password") return Role::kPassword;
    // A field that is called just "key" names something; only in a URL is it a secret.
    const bool secret = http::names_a_secret(format::leaf_name(column.name)) &&
                        !is_any(plain_name(column.name), {"key", "p"});
    return secret ? Role::kNone : Role::kAttribute;
  }

  void note(Counter cause, const std::string& text) {
    FirstNote& first = notes_[cause];
    if (first.count++ == 0) first.text = text;
  }

  static std::string text_at(const Column* column, std::size_t row) {
    return column != nullptr ? http::redact(column->cells[row].text) : "";
  }

  static std::string quoted(const Column& column) { return '"' + http::redact(column.name) + '"'; }

  void add_samples(const Entry& entry, std::size_t row, UrlChoice& choice) const {
    constexpr std::size_t kMostFields = 4;
    constexpr std::size_t kMostCameras = 5;
    if (layout_.candidates.size() < 2) return;
    choice.fields.resize(std::min(layout_.candidates.size(), kMostFields));
    for (std::size_t i = 0; i < choice.fields.size(); ++i) {
      UrlChoice::Field& field = choice.fields[i];
      if (field.samples.size() == kMostCameras) continue;
      field.name = http::redact(layout_.candidates[i].column->name);
      Entry sample = entry;
      sample.location = address_in(layout_.candidates[i], row, origin_.location).location;
      if (!sample.location.empty() && admit(sample).empty()) field.samples.push_back(sample);
    }
  }

  std::vector<std::string> make_ids() {
    std::vector<Identity> cameras;
    for (std::size_t i = 0; i < layout_.rows.size(); ++i) {
      const std::size_t row = layout_.rows[i];
      const auto position = layout_.position.at(row);
      cameras.push_back({text_at(layout_.id, row), layout_.addresses[i].location,
                         text_at(layout_.name, row),
                         position ? to_text(position->lat) + ',' + to_text(position->lon) : ""});
    }
    std::vector<std::string> ids = unique_ids(cameras);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (cameras[i].given.empty() || cameras[i].given == ids[i]) continue;
      note("repeated-id", table_.place(layout_.rows[i]) + " shares its id \"" + cameras[i].given +
                              "\" with another, so it is called \"" + ids[i] + '"');
    }
    return ids;
  }

  Entry make_entry(const std::string& id, std::size_t row, const Address& address) {
    Entry entry{.location = address.location};
    Tuning tuning;
    attributes_.clear();
    const std::string name = name_at_site(text_at(layout_.site, row), text_at(layout_.name, row));
    if (!name.empty()) attributes_.add("name", name);
    if (const auto position = layout_.position.in_any(row)) {
      attributes_.add("lat", position->lat).add("lon", position->lon);
    } else {
      check_position(row);
    }
    for (const Field& field : fields_) {
      const Cell& cell = field.column->cells[row];
      if (cell.empty() || field.column == address.column) continue;
      try {
        take(field, cell, entry, tuning);
      } catch (const Error& error) {
        note("bad-value", table_.place(row) + ' ' + error.what() + "; it is ignored");
      }
    }
    Camera camera{.id = id, .attributes = attributes_.build()};
    tuning.apply(camera);
    entry.camera = std::make_shared<const Camera>(std::move(camera));
    return entry;
  }

  void check_position(std::size_t row) {
    if (layout_.position.lat == nullptr) return;
    const Cell& lat = layout_.position.lat->cells[row];
    const Cell& lon = layout_.position.lon->cells[row];
    if ((lat.empty() && lon.empty()) || (lat.number == 0 && lon.number == 0)) return;
    note("bad-position", table_.place(row) + " has the position " +
                             format::excerpt(http::redact(lat.text)) + ", " +
                             format::excerpt(http::redact(lon.text)) +
                             ", which is no latitude and longitude in degrees; it is ignored");
  }

  void take(const Field& field, const Cell& cell, Entry& entry, Tuning& tuning) {
    switch (field.role) {
      case Role::kAttribute:
        if (cell.type != Cell::Type::kText) {
          attributes_.add(field.attribute, cell.value());
        } else {
          attributes_.add(field.attribute, http::redact(cell.text));
        }
        break;
      case Role::kTuning:
        if (const std::string doubt = tuning.set(field.column->name, cell, origin_.location);
            !doubt.empty()) {
          note("guessed-date-order", "a camera " + doubt);
        }
        break;
      case Role::kInterval:
        if (!cell.number || *cell.number < 1e-3 || *cell.number > 1e9) {
          throw Error(Error::Kind::kInput, "has interval " + format::excerpt(cell.text) +
                                               ", which is no number of seconds");
        }
        entry.interval =
            std::max(from_seconds(*cell.number), fetched_ ? kShortestFetchedInterval : 0);
        break;
      case Role::kUser:
        entry.login.user = cell.text;
        break;
      case Role::kPassword:
        entry.login.password = cell.text;
        break;
      case Role::kNone:
        break;
    }
  }

  bool matches(const Selector& selector, const Entry& entry) {
    if (selector.matches_everything()) return true;
    attributes_.clear();
    attributes_.add("id", entry.camera->id).add("url", entry.location);
    attributes_.add_missing(entry.camera->attributes.view());
    return selector.matches({.source = entry.camera->id, .attributes = attributes_.view()});
  }

  // What a stranger's document may make us touch, and tell. Says why not, if it is refused.
  std::string admit(Entry& entry) const {
    if (!fetched_) return {};
    const http::Url url = http::Url::parse(entry.location);
    if (url.scheme.empty()) return "is a local file, which a fetched catalogue may not name";
    const bool allowed = lists_host(options_.trusted_hosts, url) ||
                         url.server() == http::Url::parse(options_.url_template).server();
    entry.trusted = allowed || url.server() == (origin_.server.empty()
                                                    ? http::Url::parse(origin_.location).server()
                                                    : origin_.server);
    entry.reach = allowed ? http::Reach::kMachine : origin_.reach;
    if (http::reach_of_literal(url.host) <= entry.reach) return {};
    return std::string("is left out: ") + http::kOutOfReach;
  }

  const Table& table_;
  const Layout& layout_;
  const Origin& origin_;
  const CatalogOptions& options_;
  const bool fetched_;
  std::vector<Field> fields_;
  AttributesBuilder attributes_;
  std::map<Counter, FirstNote> notes_;
};

// A template that starts with "else:" gives way to the catalogue's own pictures.
CatalogOptions options_for(const Page& page, const std::string& base, CatalogOptions options) {
  constexpr std::string_view kElse = "else:";
  if (!options.url_template.starts_with(kElse)) return options;
  options.url_template.erase(0, kElse.size());
  const Table table = Table::of(page, weigh_address);
  const auto columns = find_address_columns(table, base);
  if (!options.url_field.empty() ||
      (!columns.empty() && columns[0].merit() > kLeastFallback * 1.2)) {
    options.trusted_hosts +=
        ',' + http::Url::parse(std::exchange(options.url_template, {})).server();
  }
  return options;
}

}  // namespace

Catalog read_catalog(std::string_view bytes, const Origin& origin, const CatalogOptions& given,
                     const std::optional<std::string>& earlier_id) {
  const Selector selector(given.where);
  if (!given.url_template.empty()) static_cast<void>(UrlTemplate(given.url_template));
  try {
    Page page = Page::read(bytes, given.encoding);
    const Paging paging =
        read_further_pages(page, origin.location, origin.fetch_page, given.encoding);
    const CatalogOptions options = options_for(page, origin.location, given);
    const Table table = Table::of(std::move(page), weigh_for(options));
    const Layout layout = Layout::of(table, origin.location, options, earlier_id);
    Catalog catalog = Builder(table, layout, origin, options).build(selector);
    catalog.is_paged = paging.asked_for_more;
    if (!paging.shortfall.empty()) {
      catalog.notes.push_back({"partial", catalog_title(origin.location) +
                                              ": only a part of it is read, since " +
                                              paging.shortfall});
    }
    return catalog;
  } catch (const Error& error) {
    throw Error(error.kind(), catalog_title(origin.location) + ' ' + http::redact(error.what()));
  }
}

Entry entry_of_uri(const std::string& uri, const std::string& id) {
  const std::string location = locate(trim(uri), "");
  return {std::make_shared<const Camera>(Camera{.id = id.empty() ? id_of_location(location) : id}),
          location};
}

std::string catalog_title(const std::string& location) {
  const http::Url url = http::Url::parse(location);
  // Any parameter may be a key.
  return "the catalogue \"" +
         http::redact(
             url.text().substr(0, url.scheme.empty() ? std::string::npos : url.text().find('?'))) +
         '"';
}

}  // namespace ldv::camera
