#include "channel/form/own_records.h"

#include "channel/catalog.h"
#include "channel/form/known_values.h"
#include "channel/form/titles.h"
#include "channel/query/resolve.h"
#include "core/text.h"

namespace ldv::channel::form {
namespace {

bool is_null(const store::Cell& cell) { return std::holds_alternative<Null>(cell); }

std::string view_of(const Table& table) { return store::quoted_name(table.dataset.name); }

// Null if the request gives none.
store::Cell argument_for(const Offer& offer, const Arguments& arguments, const Column& target) {
  for (std::size_t i = 0; i < offer.inputs.size(); ++i) {
    if (offer.inputs[i].target == target) return arguments.at(i);
  }
  return {};
}

}  // namespace

std::vector<Arguments> OwnRecords::list(const Offer& offer) const {
  const Table& table = *offer.tables.at(0);
  std::string columns = "0";
  for (const Input& input : offer.inputs) columns += ", " + table.value_of(input.target.field);
  std::string order;
  for (const std::string& key : table.layout.key)
    order += (order.empty() ? " ORDER BY +" : ", +") + table.value_of(key);
  std::vector<Arguments> records;
  store::Statement row(database_, "SELECT " + columns + " FROM " + view_of(table) + " WHERE " +
                                      is_own(table) + order);
  while (row.step()) {
    Arguments& record = records.emplace_back();
    for (int i = 1; i <= std::ssize(offer.inputs); ++i) record.push_back(row.cell(i));
  }
  return records;
}

Arguments OwnRecords::keep(const Offer& offer, Arguments arguments) const {
  for (const auto& table : offer.tables) {
    Assignments fields;
    for (std::size_t i = 0; i < offer.inputs.size(); ++i) {
      if (offer.inputs[i].target.table == table)
        fields.push_back({&offer.inputs[i], arguments.at(i)});
    }
    const bool gives_nothing =
        std::ranges::all_of(fields, [](const Assignment& field) { return is_null(field.value); });
    const bool has_one = !is_null(own_value({table, table->layout.key.at(0)}));
    if (offer.is_channel() && gives_nothing && has_one) continue;
    for (auto& [input, value] : fields) value = completed(offer, arguments, *input, value);
    keep(offer, *table, std::move(fields));
  }
  arguments.resize(std::ranges::count_if(offer.inputs, &Input::is_parameter));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!offer.inputs[i].is_asked()) arguments[i] = bound_value(offer.inputs[i], arguments[i]);
  }
  return arguments;
}

void OwnRecords::remove(const Offer& offer, const Arguments& record,
                        const std::vector<Offer>& others) const {
  const Table& table = *offer.tables.at(0);
  for (const Offer& other : others) {
    for (const Input& input : other.inputs) {
      if (!input.refers || input.refers->table.get() != &table) continue;
      const Table& user = *input.target.table;
      if (run("SELECT 1 FROM " + view_of(user) + " WHERE " + is_own(user) + " AND " +
                  user.value_of(input.target.field) + " = ?1",
              {{&input, argument_for(offer, record, *input.refers)}})) {
        throw Mistakes("That still has " + other.title + ". Remove those first.");
      }
    }
  }
  Assignments fields;
  for (std::size_t i = 0; i < record.size(); ++i)
    fields.push_back({&offer.inputs.at(i), record[i]});
  run("DELETE FROM " + view_of(table) + " WHERE " + has_key(table, fields) + " AND " +
          is_own(table),
      fields);
}

bool OwnRecords::picks_anothers(const Offer& offer, const Arguments& arguments) const {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Input& input = offer.inputs.at(i);
    if (input.is_asked()) continue;
    const Table& table = *input.refers->table;
    if (run("SELECT 1 FROM " + view_of(table) + " WHERE " + table.value_of(input.refers->field) +
                " = ?1 AND NOT " + is_own(table),
            {{&input, arguments[i]}})) {
      return true;
    }
  }
  return false;
}

std::string OwnRecords::is_own(const Table& table) const {
  return table.owner() + " = " + store::quoted_text(lower(address_));
}

// Of the address's newest record, unless another of its records has the preferred value.
store::Cell OwnRecords::own_value(const Column& column, const store::Cell& preferred) const {
  const Table& table = *column.table;
  const std::string value = table.value_of(column.field);
  store::Statement row(database_, "SELECT " + value + " FROM " + store::table_of(table.dataset) +
                                      " WHERE " + is_own(table) + " ORDER BY " + value +
                                      " IS ? DESC, ldv_version DESC");
  row.bind_cell(1, preferred);
  return row.step() ? row.cell(0) : store::Cell();
}

store::Cell OwnRecords::bound_value(const Input& input, const store::Cell& preferred) const {
  store::Cell value = own_value(*input.refers, preferred);
  if (!is_null(value) || !input.is_needed()) return value;
  throw Mistakes(address_ + " has no record under " + title_of(input.refers->table->dataset.name) +
                 " yet, and this needs one.");
}

// The value of a field, also if it was not asked for.
store::Cell OwnRecords::completed(const Offer& offer, const Arguments& arguments,
                                  const Input& input, const store::Cell& given) const {
  if (input.origin == Input::Origin::kOwnRecord) return bound_value(input, given);
  if (input.origin != Input::Origin::kMadeUp || !is_null(given)) return given;
  if (offer.kind == Offer::Kind::kPublication) return make_up_key(input);
  // An address that has several records may name one for the channel's parameter.
  const auto parameter =
      std::ranges::find(offer.inputs, std::optional(input.target), &Input::refers);
  const store::Cell key =
      own_value(input.target, parameter == offer.inputs.end()
                                  ? store::Cell()
                                  : arguments.at(parameter - offer.inputs.begin()));
  return is_null(key) ? make_up_key(input) : key;
}

void OwnRecords::keep(const Offer& offer, const Table& table, Assignments fields) const {
  const std::string with_key = " WHERE " + has_key(table, fields);
  const std::optional<std::int64_t> owned =
      run("SELECT " + is_own(table) + " FROM " + view_of(table) + with_key, fields);
  if (!owned) return insert(offer, table, std::move(fields));
  if (*owned == 0) {
    throw Mistakes("That record of " + title_of(table.dataset.name) + " does not belong to " +
                   address_ + ".");
  }
  std::string changes;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& [input, value] = fields[i];
    if (input->is_key() || (is_null(value) && offer.kind != Offer::Kind::kPublication)) continue;
    changes += (changes.empty() ? " SET " : ", ") + table.value_of(input->target.field) + " = ?" +
               std::to_string(i + 1);
  }
  if (!changes.empty()) run("UPDATE " + view_of(table) + changes + with_key, fields);
}

void OwnRecords::insert(const Offer& offer, const Table& table, Assignments fields) const {
  const bool declares_owner = table.layout.type.find(kOwnerField) != nullptr;
  if (!declares_owner && !table.layout.type.open) {
    throw Mistakes(title_of(table.dataset.name) +
                   " cannot say whose a record is. The site's operator must give its type a field "
                   "email.");
  }
  std::string columns = declares_owner ? kOwnerField : "attributes";
  std::string values = store::quoted_text(address_);
  if (!declares_owner) values = "json_object('email', " + values + ")";
  std::vector<Mistakes::Mistake> missing;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& [input, value] = fields[i];
    if (is_null(value) && input->is_needed()) {
      missing.push_back(
          {input->name,
           input->label + (offer.is_channel() ? " is missing. It is needed the first time."
                                              : " is missing.")});
    }
    columns += ", " + table.value_of(input->target.field);
    values += ", ?" + std::to_string(i + 1);
  }
  if (!missing.empty()) throw Mistakes(std::move(missing));
  run("INSERT INTO " + view_of(table) + " (" + columns + ") VALUES (" + values + ")", fields);
}

// A condition, in which the value of each field is the parameter of its number.
std::string OwnRecords::has_key(const Table& table, const Assignments& fields) const {
  std::string sql = table.has_in_key(kOwnerField) ? is_own(table) : "1";
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].input->is_key()) continue;
    sql += " AND " + table.value_of(fields[i].input->target.field) + " = ?" + std::to_string(i + 1);
  }
  return sql;
}

// The dataset's own triggers and indexes have the last word on a record.
std::optional<std::int64_t> OwnRecords::run(const std::string& sql,
                                            const Assignments& values) const {
  store::Statement statement(database_, sql);
  const int count = sqlite3_bind_parameter_count(statement.handle());
  for (int i = 0; i < count; ++i) statement.bind_cell(i + 1, values.at(i).value);
  try {
    return statement.run();
  } catch (const store::DatabaseError& error) {
    if (!error.is_in_statement()) throw;
    throw Mistakes(error.cause().starts_with("UNIQUE")
                       ? "Another record has one of those values, and no two may share it."
                       : "That cannot be stored: " + explain(database_, error));
  }
}

store::Cell make_up_key(const Input& input) {
  constexpr std::size_t kDigits = 13;  // 52 bits, which a double holds too.
  std::string digits = random_token().substr(0, kDigits);
  if (input.kind == Input::Kind::kText) return digits;
  return static_cast<std::int64_t>(std::stoll(digits, nullptr, 16));
}

void index_owners(store::Database& database, const Tables& tables) {
  for (const auto& table : tables) {
    if ((!table->personal && !table->published) || table->owner() == "NULL") continue;
    database.execute("CREATE INDEX IF NOT EXISTS ldv_owners_" + std::to_string(table->dataset.id) +
                     " ON " + store::table_of(table->dataset) + " (" + table->owner() + ") WHERE " +
                     table->owner() + " NOT NULL");
  }
}

bool supersede(const Offer& older, Arguments& older_arguments, const Offer& newer,
               const Arguments& newer_arguments) {
  const auto in_newer = [&](std::size_t i) {
    return argument_for(newer, newer_arguments, older.inputs[i].target);
  };
  Tables other_records;
  for (std::size_t i = 0; i < older.inputs.size(); ++i) {
    if (older.inputs[i].is_key() && !is_null(older_arguments[i]) && !is_null(in_newer(i)) &&
        older_arguments[i] != in_newer(i)) {
      other_records.push_back(older.inputs[i].target.table);
    }
  }
  bool lost = false;
  bool left = false;
  for (std::size_t i = 0; i < older.inputs.size(); ++i) {
    const Input& input = older.inputs[i];
    if (input.is_parameter() || input.is_key() || is_null(older_arguments[i])) continue;
    const bool replaced = !is_null(in_newer(i)) && !has(other_records, input.target.table);
    if (replaced) older_arguments[i] = Null();
    (replaced ? lost : left) = true;
  }
  return lost && !left;
}

}  // namespace ldv::channel::form
