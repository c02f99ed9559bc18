#include "channel/form/known_values.h"

#include <cmath>
#include <map>

#include "core/text.h"
#include "store/names.h"

namespace ldv::channel::form {
namespace {

constexpr std::size_t kMostChoices = 500;
// Anyone can ask for a page, so no page reads more of a dataset than its newest rows.
constexpr int kRowsForList = 50'000;
constexpr int kRowsForOwners = 100;

std::string all_rows(const Table& table) {
  if (table.dataset.mode == store::Mode::kUpsert) return store::table_of(table.dataset);
  return "(SELECT id AS ldv_version, name AS source, '{}' AS attributes FROM ldv_sources "
         "WHERE dataset = " +
         std::to_string(table.dataset.id) + ")";
}

std::string newest_rows(const Table& table, int count, const std::string& condition = "1") {
  return "(SELECT * FROM " + all_rows(table) + " WHERE " + condition +
         " ORDER BY ldv_version DESC LIMIT " + std::to_string(count) + ")";
}

// Records with an address in them are about people, even if a feed has brought them.
bool may_be_shown(store::Database& database, const Table& table) {
  return table.published || database.integer("SELECT count(" + table.owner() + ") FROM " +
                                             newest_rows(table, kRowsForOwners)) == 0;
}

// SQL for what names a record: its first text that is no key.
std::string record_name(const Table& table) {
  for (const store::DeclaredField& field : table.layout.type.fields) {
    if (field.type == store::FieldType::kString && !table.has_in_key(field.name) &&
        !store::same_name(field.name, kOwnerField)) {
      return store::quoted_name(field.name);
    }
  }
  return "NULL";
}

std::string case_folded(const std::string& text) {
  const Handle<char> valid(g_utf8_make_valid(text.data(), std::ssize(text)));
  const Handle<char> folded(g_utf8_casefold(valid.get(), -1));
  const Handle<char> normal(g_utf8_normalize(folded.get(), -1, G_NORMALIZE_ALL));
  return std::string(trim(normal.get()));
}

}  // namespace

std::string cell_text(const store::Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* number = std::get_if<double>(&cell)) return to_text(*number);
  std::string text;
  if (!std::holds_alternative<Null>(cell)) store::append_json_cell(text, cell);
  return text;
}

std::vector<Choice> KnownValues::choices() const {
  if (!input_.listed) return {};
  const bool own = input_.unknown == Input::Unknown::kRefused;
  std::map<std::string, Choice> found;
  for (const Column& column : input_.known_in) {
    const Table& table = *column.table;
    if (!own && !may_be_shown(database_, table)) return {};
    store::Statement row(database_, "SELECT DISTINCT " + table.value_of(column.field) + ", " +
                                        (input_.refers == column ? record_name(table) : "NULL") +
                                        " FROM " +
                                        newest_rows(table, kRowsForList, allowed(table)));
    while (row.step()) {
      const std::string text = cell_text(row.cell(0));
      if (trim(text).empty()) continue;
      Choice& choice = found.try_emplace(text, Choice{row.cell(0), text}).first->second;
      if (!row.text(1).empty()) choice.label = row.text(1);
      if (found.size() > kMostChoices && !own) return {};
    }
  }
  std::vector<Choice> all;
  all.reserve(found.size());
  for (auto& [text, choice] : found) all.push_back(std::move(choice));
  std::ranges::stable_sort(all, {}, [](const Choice& choice) {
    return std::pair(parse_number(choice.label).value_or(INFINITY), lower(choice.label));
  });
  return all;
}

bool KnownValues::is_empty() const {
  return std::ranges::none_of(input_.known_in, [&](const Column& column) {
    return database_.integer("SELECT 1 FROM " + newest_rows(*column.table, kRowsForList) +
                             " WHERE " + column.table->value_of(column.field) +
                             " NOT NULL LIMIT 1") != 0;
  });
}

std::optional<store::Cell> KnownValues::find(const store::Cell& value) const {
  for (const Column& column : input_.known_in) {
    const std::string field = column.table->value_of(column.field);
    store::Statement row(database_, ("SELECT " + field + " FROM " + all_rows(*column.table))
                                        .append(" WHERE " + field + " = ? AND ")
                                        .append(allowed(*column.table)));
    row.bind_cell(1, value);
    if (row.step()) return row.cell(0);
  }
  const std::string wanted = case_folded(cell_text(value));
  for (const Choice& choice : choices()) {
    if (case_folded(cell_text(choice.value)) == wanted || case_folded(choice.label) == wanted)
      return choice.value;
  }
  return std::nullopt;
}

std::string KnownValues::label_of(const store::Cell& value) const {
  if (input_.kind == Input::Kind::kFlag && is_any(cell_text(value), {"true", "1", "false", "0"}))
    return is_any(cell_text(value), {"true", "1"}) ? "yes" : "no";
  if (!input_.refers || !may_be_shown(database_, *input_.refers->table)) return cell_text(value);
  const Table& table = *input_.refers->table;
  store::Statement row(database_, "SELECT " + record_name(table) + " FROM " + all_rows(table) +
                                      " WHERE " + table.value_of(input_.refers->field) + " = ?");
  row.bind_cell(1, value);
  return row.step() && !row.text(0).empty() ? std::string(row.text(0)) : cell_text(value);
}

// A publisher may name their own records. In a dataset that the operator keeps, they may also name
// those that are nobody's.
std::string KnownValues::allowed(const Table& table) const {
  if (input_.unknown != Input::Unknown::kRefused) return "1";
  return '(' + table.owner() + " = " + store::quoted_text(lower(address_)) +
         (table.published ? ")" : " OR " + table.owner() + " IS NULL)");
}

std::optional<std::array<double, 4>> known_area(store::Database& database, const Offers& offers) {
  std::string places = "SELECT NULL AS y, NULL AS x";
  for (const auto& [latitude, longitude] : offers.places()) {
    const Table& table = *latitude.table;
    if (!may_be_shown(database, table)) continue;
    places += " UNION ALL SELECT " + table.value_of(latitude.field) + ", " +
              table.value_of(longitude.field) + " FROM " + newest_rows(table, kRowsForList);
  }
  store::Statement row(database, "SELECT min(y), min(x), max(y), max(x) FROM (" + places +
                                     ") WHERE y BETWEEN -90 AND 90 AND x BETWEEN -180 AND 180");
  if (!row.step() || row.is_null(0)) return std::nullopt;
  // In tenths of a degree, so that it tells no one place.
  return std::array{std::floor(row.number(0) * 10) / 10, std::floor(row.number(1) * 10) / 10,
                    std::ceil(row.number(2) * 10) / 10, std::ceil(row.number(3) * 10) / 10};
}

}  // namespace ldv::channel::form
