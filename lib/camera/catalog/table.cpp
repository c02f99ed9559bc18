#include "camera/catalog/table.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "camera/catalog/reshape.h"
#include "camera/pattern.h"
#include "camera/sniff.h"
#include "camera/words.h"
#include "core/error.h"
#include "core/text.h"
#include "format/csv/csv_reader.h"
#include "format/limits.h"
#include "http/url.h"

namespace ldv::camera {
namespace {

using format::Field;
using format::Node;

Cell cell_of(const format::Record& record, const Field& field) {
  const Value value = record.value(field);
  Cell cell{.text = std::string(trim(field.text)), .number = record.number(field)};
  if (std::holds_alternative<Null>(value)) return {};
  if (std::holds_alternative<double>(value)) cell.type = Cell::Type::kNumber;
  if (std::holds_alternative<bool>(value)) cell.type = Cell::Type::kBoolean;
  return cell;
}

bool could_be_header(std::span<const Field> cells) {
  return std::ranges::count_if(cells, [](const Field& cell) { return !cell.text.empty(); }) > 1 &&
         std::ranges::any_of(cells, [](const Field& cell) {
           const bool is_name = cell.text.find_first_of(":/,;\t") == std::string_view::npos;
           return is_name && has_word(cell.text, {"url", "id", "lat", "latitude"});
         });
}

// ArcGIS has a number for it, and GeoJSON and GML a name.
bool names_mercator(const Node& node) {
  static const Pattern pattern(R"((?:^|EPSG[:/0]+)(?:3857|102100|102113|900913)$)");
  if (node.name == "wkid" || node.name == "srsName") return pattern.occurs_in(node.text);
  if (node.name == "name" && contains_any(node.text, {"EPSG"})) return pattern.occurs_in(node.text);
  return std::ranges::any_of(node.children, names_mercator);
}

}  // namespace

Value Cell::value() const {
  if (type == Type::kNumber && number) return *number;
  if (type == Type::kBoolean) return lower(text) == "true";
  return std::string_view(text);
}

std::size_t Column::filled() const {
  return cells.size() - std::ranges::count_if(cells, &Cell::empty);
}

std::size_t Column::distinct() const {
  std::unordered_set<std::string_view> values;
  for (const Cell& cell : cells) {
    if (!cell.empty()) values.insert(cell.text);
  }
  return values.size();
}

Table Table::of(Page page, const format::Weigh& weigh) {
  Table table;
  if (page.tree) {
    table.read_tree(std::move(*page.tree), weigh);
  } else if (sniff(page.text) == Content::kPlaylist) {
    table.read_playlist(page.text);
  } else {
    table.read_csv(page.text);
  }
  return table;
}

// M3U has a line "#EXTINF:-1 key="a,b",Name" above each address.
void Table::read_playlist(std::string_view text) {
  static const Pattern info(R"(^#EXTINF:(?:[^",]++|"[^"]*+")*+,(.*))");
  if (contains_any(text, {"#EXT-X-TARGETDURATION", "#EXT-X-STREAM-INF"})) {
    throw Error(Error::Kind::kInput,
                "is one HLS stream, not a list of cameras. For one camera, set uri instead.");
  }
  is_csv_ = true;
  std::string_view name;
  for (std::uint64_t number = 1; !text.empty(); ++number) {
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trim(text.substr(0, length));
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    if (const auto parts = info.find(line); !parts.empty()) name = parts[1];
    if (line.empty() || line.starts_with('#')) continue;
    const std::array fields = {Field{"name", std::exchange(name, {}), Field::Kind::kText},
                               Field{"url", line, Field::Kind::kText}};
    add({fields, number});
  }
}

void Table::read_csv(std::string_view text) {
  is_csv_ = true;
  bool headless = false;
  format::CsvReader reader({
      .is_header = could_be_header,
      .on_header =
          [&](const format::Record& header) {
            headless = std::ranges::any_of(header.fields, [](const Field& field) {
              return contains_any(field.name.substr(0, 12), {"://"});
            });
            if (headless) return add_unnamed(header, &Field::name);
            for (const Field& field : header.fields) index_of(field.name);
          },
      .on_record =
          [&](const format::Record& record) {
            headless ? add_unnamed(record, &Field::text) : add(record);
          },
      .on_bad_row =
          [this](std::uint64_t line, const std::string& reason) {
            bad_rows_.push_back("line " + std::to_string(line) + ' ' + http::redact(reason));
          },
  });
  reader.read(text, true);
}

void Table::read_tree(Node root, const format::Weigh& weigh) {
  is_mercator_ = names_mercator(root);
  root = reshape(std::move(root));
  format::find_records(root, weigh, [this](const format::Record& record) { add(record, true); });
  shorten_names();
}

void Table::add(const format::Record& record, bool borrowed) {
  lines_.push_back(record.line);
  for (Column& column : columns_) column.cells.emplace_back();
  const Field* own_end = record.fields.data() + (record.fields.size() - record.inherited);
  for (const Field& field : record.fields) {
    const auto index = index_of(field.name);
    if (!index || !columns_[*index].cells.back().empty()) continue;
    if (&field < own_end) columns_[*index].inherited = false;
    Cell& cell = columns_[*index].cells.back() = cell_of(record, field);
    cell.shared =
        borrowed && std::exchange(last_texts_[*index], field.text.data()) == field.text.data();
  }
  if (rows() * columns_.size() > format::kMaxDocumentValues) throw format::too_many_values();
}

void Table::add_unnamed(format::Record record, std::string_view Field::*text) {
  std::deque<std::string> names;
  std::vector<Field> fields;
  for (const Field& field : record.fields) {
    names.push_back("column" + std::to_string(names.size() + 1));
    fields.push_back({names.back(), field.*text, Field::Kind::kCell});
  }
  record.fields = fields;
  add(record);
}

std::optional<std::size_t> Table::index_of(std::string_view name) {
  if (const auto found = indexes_.find(std::string(name)); found != indexes_.end()) {
    return found->second;
  }
  if (columns_.size() >= format::kMaxAttributes) return std::nullopt;
  columns_.push_back({std::string(name), std::vector<Cell>(rows())});
  last_texts_.push_back(nullptr);
  return indexes_[std::string(name)] = columns_.size() - 1;
}

// GeoJSON, ArcGIS and KML put a record's own fields in a wrapper, which says nothing.
void Table::shorten_names() {
  for (Column& column : columns_) {
    for (const std::string_view wrapper :
         {"properties.", "attributes.", "fields.", "ExtendedData.SchemaData.", "ExtendedData."}) {
      if (!column.name.starts_with(wrapper)) continue;
      const std::string name = column.name.substr(wrapper.size());
      if (indexes_.try_emplace(name).second) column.name = name;
      break;
    }
  }
}

const Column* Table::find_whole(std::string_view name) const {
  auto found = std::ranges::find(columns_, name, &Column::name);
  if (found == columns_.end()) {
    found = std::ranges::find(columns_, format::fold_name(name),
                              [](const Column& column) { return format::fold_name(column.name); });
  }
  return found == columns_.end() ? nullptr : &*found;
}

const Column* Table::find(std::string_view name) const {
  if (const Column* whole = find_whole(name)) return whole;
  const std::string wanted = '.' + format::fold_name(name);
  const auto found = std::ranges::find_if(columns_, [&](const Column& column) {
    const std::string own = '.' + format::fold_name(column.name);
    return own.ends_with(wanted) || wanted.ends_with(own);
  });
  return found == columns_.end() ? nullptr : &*found;
}

std::string Table::names() const {
  std::vector<std::string> shown;
  std::vector<Field> fields;
  shown.reserve(columns_.size());
  fields.reserve(columns_.size());
  // A map may have URLs for its keys.
  for (const Column& column : columns_)
    fields.push_back({shown.emplace_back(http::redact(column.name))});
  return format::list_names(fields);
}

std::string Table::place(std::size_t row) const {
  return is_csv_ ? "line " + std::to_string(lines_[row]) : "record " + std::to_string(row + 1);
}

}  // namespace ldv::camera
