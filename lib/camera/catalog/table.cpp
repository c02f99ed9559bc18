#include "camera/catalog/table.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "camera/catalog/reshape.h"
#include "camera/pattern.h"
#include "camera/sniff.h"
#include "camera/words.h"
#include "core/error.h"
#include "core/text.h"
#include "format/csv/csv_reader.h"
#include "format/json/json_document.h"
#include "format/limits.h"
#include "format/text_decoder.h"
#include "format/xml/xml_document.h"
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

// How ArcGIS, OData and many others say that there is another page.
bool says_more_follow(const Node& node) {
  if (node.name == "exceededTransferLimit") return node.text == "true";
  if (is_any(plain_name(node.name), {"next", "nextlink", "nextpage", "nextpagetoken"})) {
    return node.kind == Field::Kind::kText && !node.text.empty() &&
           !contains_any(node.text, {"datastore_search"});  // CKAN links on from its last page too.
  }
  return std::ranges::any_of(
      node.children, [](const Node& child) { return !child.listed && says_more_follow(child); });
}

// Web maps load their lists as scripts: `var cameras = [...];` or `show({...})`.
std::string_view without_script(std::string_view text) {
  static const Pattern opening(R"(^(?:(?:var|let|const)\s+)?[\w$.]+\s*[=(]\s*(?=[\[{]))");
  const auto parts = opening.find(text.substr(0, 200));
  if (parts.empty()) return text;
  return text.substr(0, text.find_last_not_of("); \r\n") + 1).substr(parts[0].size());
}

// A Markdown fence, or comments above a document. Left in, they would make it pass for CSV.
std::string_view without_pasted_lines(std::string_view text) {
  while (text.starts_with("```") || text.starts_with("//") || text.starts_with("# ")) {
    text = trim(text.substr(std::min(text.find('\n'), text.size())));
  }
  return text.ends_with("```") ? trim(text.substr(0, text.size() - 3)) : text;
}

// The marks are short, so a table may start with one by chance. But it holds no zero byte,
// unless it is UTF-16.
bool is_picture_or_video(std::string_view bytes) {
  const Content content = sniff(bytes);
  return (content == Content::kJpeg || content == Content::kOtherPicture ||
          content == Content::kVideo) &&
         bytes.substr(0, kSniffSize).find('\0') != std::string_view::npos &&
         !bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff");
}

// One document, or else one on each line.
Node read_json_or_lines(std::string_view text) {
  const std::string_view first = trim(text.substr(0, text.find('\n')));
  if (first.size() == text.size() || !first.starts_with('{') || !first.ends_with('}') ||
      !trim(text.substr(first.size())).starts_with('{')) {
    return format::read_json(text);
  }
  std::string array;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    array.append(array.empty() ? "[" : ",").append(line);
    text = trim(text.substr(line.size()));
  }
  return format::read_json(array + ']');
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

Table Table::read(std::string_view bytes, const format::Weigh& weigh, const std::string& encoding) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x1f\x8b")) {
    throw Error(Error::Kind::kInput,
                "is compressed, or a workbook. Unpack it (a KMZ holds a KML), or save it as CSV.");
  }
  if (is_picture_or_video(bytes)) {
    throw Error(Error::Kind::kInput,
                "is a picture or a video, not a list of cameras. For one camera, set uri instead.");
  }
  const std::string decoded =
      encoding.empty() ? format::decode_document(bytes) : format::decode_text(bytes, encoding);
  const std::string_view text = without_script(without_pasted_lines(trim(decoded)));
  if (text.empty()) throw Error(Error::Kind::kInput, "is empty");
  if (contains_any(lower(text.substr(0, 100)), {"<html", "<!doctype html"})) {
    throw Error(Error::Kind::kInput, "is a web page. Give the address of the data itself.");
  }
  Table table;
  if (text.starts_with('<')) {
    table.read_tree(format::read_xml(text), weigh);
  } else if (text.starts_with('{') || text.starts_with('[')) {
    table.read_tree(read_json_or_lines(text), weigh);
  } else {
    table.read_csv(decoded.find("```") == std::string::npos ? decoded : text);
  }
  return table;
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
  is_partial_ = says_more_follow(root);
  root = reshape(std::move(root));
  format::find_records(root, weigh, [this](const format::Record& record) { add(record, true); });
  shorten_names();
}

void Table::add(const format::Record& record, bool borrowed) {
  lines_.push_back(record.line);
  for (Column& column : columns_) column.cells.emplace_back();
  for (const Field& field : record.fields) {
    const auto index = index_of(field.name);
    if (!index || !columns_[*index].cells.back().empty()) continue;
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
