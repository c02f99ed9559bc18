#include "camera/catalog/layout.h"

#include <algorithm>

#include "camera/catalog/identity.h"
#include "camera/catalog/url_template.h"
#include "core/error.h"
#include "http/url.h"

namespace ldv::camera {
namespace {

const Column& required(const Table& table, const std::string& name, const char* setting) {
  if (const Column* column = table.find(name)) return *column;
  throw Error(Error::Kind::kSetting, "has no field \"" + name + "\", which " + setting +
                                         " names. Its fields are " + table.names() + '.');
}

std::string advise_template(const Column& paths) {
  const std::string name = http::redact(paths.name);
  return '"' + name + "\" holds file names or paths: set url-template=https://HOST/PATH/{" + name +
         '}';
}

// As in: "x" holds mms:// addresses. Empty if no column holds any that are not read.
std::string unread_addresses(const Table& table) {
  for (const Column& column : table.columns()) {
    const auto found = std::ranges::find_if(column.cells, [](const Cell& cell) {
      return has_scheme(cell.text) && look_of(cell.text).kind == Look::Kind::kUnread;
    });
    if (found == column.cells.end()) continue;
    const http::Url url = http::Url::parse(found->text);
    const std::string kind =
        url.is_http() ? url.path.substr(url.path.rfind('.')) : url.scheme + "://";
    return '"' + column.name + "\" holds " + kind + " addresses, which are not read";
  }
  return {};
}

Error no_address(const Table& table, const std::string& base) {
  const auto paths = find_path_column(table, base);
  std::string way_out = paths ? advise_template(*paths->column) : unread_addresses(table);
  if (way_out.empty()) way_out = "Add a column \"url\", or set url-field or url-template";
  return {Error::Kind::kInput, "has no URL column: none of its fields (" + table.names() +
                                   ") holds the address of a picture or a stream. " + way_out +
                                   '.'};
}

std::vector<Address> fill_template(const Table& table, const UrlTemplate& form,
                                   const std::string& base) {
  std::vector<const Column*> columns;
  for (const std::string& field : form.fields())
    columns.push_back(&required(table, field, "url-template"));
  std::vector<Address> addresses(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (const std::string url = form.fill(columns, row); !url.empty()) {
      addresses[row].location = locate(url, base);
    }
  }
  return addresses;
}

// Sets the layout's candidates, if the column is ours to choose.
std::vector<Address> all_addresses(const Table& table, const std::string& base,
                                   const CatalogOptions& options, bool own, Layout& layout) {
  if (!options.url_template.empty())
    return fill_template(table, UrlTemplate(options.url_template), base);
  const Column* named = !options.url_field.empty()
                            ? &required(table, options.url_field, "url-field")
                        : own ? table.find_whole("url")
                              : nullptr;
  if (named == nullptr) layout.candidates = find_address_columns(table, base);
  std::vector<Address> addresses;
  addresses.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    addresses.push_back(named != nullptr ? named_address(*named, row, base)
                                         : address_of(layout.candidates, row, base));
  }
  return addresses;
}

// The first candidate that would do as well for most cameras.
const Column* find_rival(const Layout& layout, const std::string& base) {
  for (const AddressColumn& candidate : layout.candidates) {
    if (candidate.usual.kind == Look::Kind::kStream || candidate.merit() < kLeastFallback * 0.8)
      continue;
    std::size_t contested = 0;
    for (std::size_t i = 0; i < layout.rows.size(); ++i) {
      const Address& chosen = layout.addresses[i];
      if (chosen.column == candidate.column) continue;
      if (contests(address_in(candidate, layout.rows[i], base), chosen)) ++contested;
    }
    if (contested * 2 > layout.rows.size()) return candidate.column;
  }
  return nullptr;
}

// Paths that lead nowhere, as in a saved copy, matter if they would add cameras or replace streams.
std::string advice_on_paths(const Table& table, const std::string& base, const Layout& layout) {
  if (layout.candidates.empty()) return {};
  const bool has_streams = layout.candidates[0].usual.kind == Look::Kind::kStream;
  if (layout.lacking.empty() && !has_streams) return {};
  const auto paths = find_path_column(table, base);
  if (!paths) return {};
  const bool adds = std::ranges::any_of(
      layout.lacking, [&](std::size_t row) { return !paths->column->cells[row].empty(); });
  return adds || (has_streams && paths->merit() > kStreamMerit) ? advise_template(*paths->column)
                                                                : "";
}

PositionColumns position_columns(const Table& table, const FieldNames& given, bool own) {
  if (given.lat_field.empty() && given.lon_field.empty()) return PositionColumns::find(table, !own);
  if (given.lat_field.empty() || given.lon_field.empty()) {
    throw Error(Error::Kind::kSetting, "needs both lat-field and lon-field, or neither.");
  }
  return PositionColumns::of(required(table, given.lat_field, "lat-field"),
                             required(table, given.lon_field, "lon-field"));
}

// Records within one station are its views. But if some are plainly poorer than others (a thumbnail
// or a stream beside a still), they are the same view in other forms.
void take_cameras(std::vector<Address> addresses, Layout& layout) {
  const Column* place = layout.position.lat;
  for (std::size_t first = 0, end = 0; first < addresses.size(); first = end) {
    Look best = addresses[first].look;
    for (end = first + 1; place != nullptr && end < addresses.size() && place->cells[end].shared;
         ++end) {
      if (addresses[end].look.merit > best.merit) best = addresses[end].look;
    }
    // Of two scripts, neither is plainly the better.
    if (best.kind == Look::Kind::kUnclear) best.merit = std::min(best.merit, kMayBeStill);
    for (std::size_t row = first; row < end; ++row) {
      if (addresses[row].location.empty()) {
        layout.lacking.push_back(row);
      } else if (addresses[row].look.merit > best.merit * 0.85 || best.merit == 0) {
        layout.rows.push_back(row);
        layout.addresses.push_back(std::move(addresses[row]));
      }
    }
  }
}

}  // namespace

Layout Layout::of(const Table& table, const std::string& base, const CatalogOptions& options,
                  const std::optional<std::string>& earlier_id) {
  const bool own = is_own_catalog(table, base);
  Layout layout;
  if (table.rows() == 0) {
    throw Error(
        Error::Kind::kInput,
        "lists no cameras" + (table.bad_rows().empty() ? "" : ": " + table.bad_rows()[0]) +
            ". A CSV catalogue has a header such as id,url and then a row for each camera.");
  }
  layout.position = position_columns(table, options, own);
  take_cameras(all_addresses(table, base, options, own, layout), layout);
  if (layout.rows.empty()) throw no_address(table, base);
  layout.rival = find_rival(layout, base);
  layout.advice = advice_on_paths(table, base, layout);

  if (!options.id_field.empty()) {
    layout.id = &required(table, options.id_field, "id-field");
  } else if (own && table.find_whole("id") != nullptr) {
    layout.id = table.find_whole("id");
  } else if (earlier_id && (earlier_id->empty() || table.find_whole(*earlier_id) != nullptr)) {
    layout.id = earlier_id->empty() ? nullptr : table.find_whole(*earlier_id);
  } else {
    layout.id = find_id_column(table, layout.rows, !own);
  }

  if (!options.name_field.empty()) {
    layout.name = &required(table, options.name_field, "name-field");
  } else {
    layout.name = own ? table.find_whole("name") : nullptr;
    if (layout.name == nullptr) layout.name = find_name_column(table, !own);
    if (layout.name != nullptr) layout.site = find_site_column(table, *layout.name);
  }
  return layout;
}

format::Weigh weigh_for(const CatalogOptions& options) {
  std::vector<std::string> names;
  if (!options.url_field.empty()) names = {options.url_field};
  if (!options.url_template.empty()) names = UrlTemplate(options.url_template).fields();
  if (names.empty()) return weigh_address;
  for (std::string& name : names) name = '.' + format::fold_name(name);
  return [names](const format::Field& field, std::string_view within) {
    // "views.id" means the views' own, although their stations have an `id` too.
    constexpr unsigned kWithItsList = 1000;
    const std::string leaf = '.' + format::fold_name(field.name);
    unsigned weight = 0;
    for (const std::string& name : names) {
      if (!name.ends_with(leaf)) continue;
      weight += name.ends_with('.' + format::fold_name(within) + leaf) ? kWithItsList : 1;
    }
    return weight;
  };
}

}  // namespace ldv::camera
