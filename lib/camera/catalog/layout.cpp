#include "camera/catalog/layout.h"

#include <algorithm>

#include "camera/catalog/identity.h"
#include "camera/sniff.h"
#include "core/error.h"

namespace ldv::camera {
namespace {

const Column& required(const Table& table, const std::string& name, const char* setting) {
  if (const Column* column = table.find(name)) return *column;
  throw Error(Error::Kind::kSetting, "has no field \"" + name + "\", which " + setting +
                                         " names. Its fields are " + table.names() + '.');
}

Error no_address(const Table& table) {
  const auto holds_file_names = [](const Column& column) {
    return std::ranges::any_of(column.cells, [](const Cell& cell) {
      return content_by_name(cell.text.substr(0, cell.text.find('?'))) == Content::kJpeg &&
             cell.text.find("://") == std::string::npos;
    });
  };
  const auto names = std::ranges::find_if(table.columns(), holds_file_names);
  const std::string way_out =
      names != table.columns().end()
          ? '"' + names->name + "\" holds file names: set url-template=https://HOST/PATH/{" +
                names->name + '}'
          : "Add a column \"url\", or set url-field or url-template";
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

std::vector<Address> all_addresses(const Table& table, const std::string& base,
                                   const CatalogOptions& options, bool own) {
  if (!options.url_template.empty())
    return fill_template(table, UrlTemplate(options.url_template), base);
  const bool named = own || !options.url_field.empty();
  const std::vector<const Column*> columns =
      named ? std::vector{&required(table, options.url_field.empty() ? "url" : options.url_field,
                                    "url-field")}
            : find_address_columns(table, base);
  if (columns.empty()) throw no_address(table);
  std::vector<Address> addresses;
  addresses.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    addresses.push_back(address_of(columns, row, base, named));
  }
  return addresses;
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
    double best = addresses[first].merit;
    for (end = first + 1; place != nullptr && end < addresses.size() && place->cells[end].shared;
         ++end) {
      best = std::max(best, addresses[end].merit);
    }
    for (std::size_t row = first; row < end; ++row) {
      if (addresses[row].location.empty()) {
        layout.lacking.push_back(row);
      } else if (addresses[row].merit > best * 0.85 || best == 0) {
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
  take_cameras(all_addresses(table, base, options, own), layout);
  if (layout.rows.empty()) throw no_address(table);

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
  }
  return layout;
}

format::Weigh weigh_for(const CatalogOptions& options) {
  std::vector<std::string> names;
  if (!options.url_field.empty()) names = {options.url_field};
  if (!options.url_template.empty()) names = UrlTemplate(options.url_template).fields();
  if (names.empty()) return weigh_address;
  for (std::string& name : names) name = format::fold_name(format::leaf_name(name));
  return [names](const format::Field& field) {
    return static_cast<unsigned>(std::ranges::count(names, format::fold_name(field.name)));
  };
}

}  // namespace ldv::camera
