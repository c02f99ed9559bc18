#include "store/records.h"

#include <algorithm>

#include "format/json/json_document.h"
#include "format/json/json_text.h"
#include "store/names.h"
#include "store/table.h"

namespace ldv::store {
namespace {

// The column's type, and what its values must satisfy. `@` stands for its name.
std::pair<std::string_view, std::string_view> column_rule(FieldType type) {
  switch (type) {
    case FieldType::kBoolean:
      return {"BOOLEAN", "@ IN (0, 1)"};
    case FieldType::kInteger:
      return {"INTEGER", "typeof(@) = 'integer'"};
    case FieldType::kDouble:
      return {"REAL", "typeof(@) IN ('integer', 'real')"};
    case FieldType::kString:
      return {"TEXT", "typeof(@) = 'text'"};
    default:
      return {"", "typeof(@) IN ('integer', 'real', 'text')"};
  }
}

std::string refusal(const RecordType& type, const std::string& reason, const std::string& when) {
  return "SELECT RAISE(ABORT, " +
         quoted_text("the row does not fit the type " + type.name + ": " + reason) + ") WHERE " +
         when + ";\n";
}

// The body of a trigger, which holds SQL to the type as fit() holds a feed.
std::string checks_of(const RecordType& type) {
  std::string sql;
  for (const DeclaredField& field : type.fields) {
    const std::string value = "NEW." + quoted_name(field.name);
    if (!field.optional) {
      sql += refusal(type, field.name + " is missing or null", value + " IS NULL");
    }
    std::string rule(column_rule(field.type).second);
    rule.replace(rule.find('@'), 1, value);
    sql += refusal(type, field.name + " is no " + std::string(name_of(field.type)),
                   (value + " IS NOT NULL AND NOT ").append(rule));
  }
  if (!type.open) return sql;
  return sql +
         refusal(type, "attributes is no JSON object", "json_type(NEW.attributes) <> 'object'");
}

// Each change through the view gives the row a new version.
std::string triggers_of(const Dataset& dataset, const Layout& layout) {
  const std::string id = std::to_string(dataset.id);
  const std::string table = table_of(dataset);
  std::string values;
  for (const DeclaredField& field : layout.type.fields)
    values += ", NEW." + quoted_name(field.name);
  if (layout.type.open) values += ", json(coalesce(NEW.attributes, '{}'))";
  std::string remove = "DELETE FROM " + table + " WHERE 1";
  for (const std::string& key : layout.key) {
    remove += " AND " + quoted_name(key) + " = OLD." + quoted_name(key);
  }
  remove += ";\n";
  const std::string insert = checks_of(layout.type) +
                             "UPDATE ldv_datasets SET version = version + 1 WHERE id = " + id +
                             ";\nINSERT INTO " + table + " SELECT version" + values +
                             " FROM ldv_datasets WHERE id = " + id + ";\n";
  const auto trigger = [&](const std::string& event, const std::string& body) {
    return "CREATE TRIGGER ldv_" + event + "_" + id + " INSTEAD OF " + event + " ON " +
           quoted_name(dataset.name) + " BEGIN\n" + body + "END;";
  };
  return trigger("insert", insert) + trigger("update", remove + insert) + trigger("delete", remove);
}

std::string insertion(const Dataset& dataset, const Layout& layout, bool replaces) {
  std::string sql =
      (replaces ? "REPLACE INTO " : "INSERT INTO ") + table_of(dataset) + " VALUES (?";
  for (std::size_t i = 0; i < layout.type.fields.size(); ++i) sql += ", ?";
  return sql + (layout.type.open ? ", ?)" : ")");
}

class Records : public Table {
 public:
  Records(Database& database, const Dataset& dataset)
      : database_(database),
        dataset_(dataset),
        layout_(layout_of(database, dataset)),
        writer_(database, dataset, layout_) {}

  void write(const Reading& reading, std::int64_t version) override {
    rows_.push_back(fit(layout_.type, reading));
    last_version_ = version;
  }

  void tidy() override {
    writer_.write(rows_, last_version_ - std::ssize(rows_));
    forget();
  }

  void forget() override { rows_.clear(); }

  Time newest() override {
    Statement latest(database_, "SELECT max(" + time_column() + ") FROM " + table_of(dataset_));
    return latest.step() && !latest.is_null(0) ? from_seconds(latest.number(0)) : kNoTime;
  }

  void remove_before(Time time) override {
    tidy();
    Statement(database_, "DELETE FROM " + table_of(dataset_) + " WHERE " + time_column() + " < ?")
        .with(to_seconds(time))
        .run();
  }

 private:
  std::string time_column() const {
    if (layout_.type.find("time") != nullptr) return "time";
    if (layout_.type.open) return "attributes ->> 'time'";
    throw Error(Error::Kind::kSetting, "retention needs a field time, and the type " +
                                           layout_.type.name + " is closed and has none.");
  }

  Database& database_;
  Dataset dataset_;
  Layout layout_;
  RowWriter writer_;
  std::vector<Row> rows_;
  std::int64_t last_version_ = 0;
};

}  // namespace

Layout layout_of_readings() {
  return {{.name = "of readings",
           .fields = {{"source", FieldType::kString},
                      {"time", FieldType::kDouble, true},
                      {"seq", FieldType::kInteger, true},
                      {"value", FieldType::kAny, true}}},
          {"source"}};
}

Layout layout_of(Database& database, const Dataset& dataset) {
  Statement row(database, "SELECT type, key, active FROM ldv_layouts WHERE dataset = ?");
  if (!row.with(dataset.id).step()) return layout_of_readings();
  Layout layout{find_type(database, std::string(row.text(0))).value_or(RecordType()),
                {},
                row.integer(2) != 0};
  for (const format::Node& key : format::read_json(row.text(1)).children) {
    layout.key.push_back(key.text);
  }
  return layout;
}

void save_type(Database& database, const RecordType& type) {
  Statement(database, "INSERT INTO ldv_types VALUES (?, ?)")
      .with(type.name, std::int64_t{type.open})
      .run();
  Statement add(database, "INSERT INTO ldv_fields VALUES (?, ?, ?, ?, ?)");
  std::int64_t position = 0;
  for (const DeclaredField& field : type.fields) {
    add.with(type.name, position++, field.name, name_of(field.type), std::int64_t{field.optional})
        .run();
  }
}

std::optional<RecordType> find_type(Database& database, const std::string& name) {
  Statement known(database, "SELECT name, open FROM ldv_types WHERE name = ?");
  if (!known.with(name).step()) return std::nullopt;
  RecordType type{std::string(known.text(0)), known.integer(1) != 0};
  Statement row(database,
                "SELECT name, kind, optional FROM ldv_fields WHERE type = ? ORDER BY position");
  for (row.with(type.name); row.step();) {
    type.fields.push_back({std::string(row.text(0)),
                           field_type_named(row.text(1)).value_or(FieldType::kAny),
                           row.integer(2) != 0});
  }
  return type;
}

void create_records(Database& database, const Dataset& dataset, const Layout& layout) {
  std::string sql = "CREATE TABLE " + table_of(dataset) + " (ldv_version INTEGER PRIMARY KEY";
  for (const DeclaredField& field : layout.type.fields) {
    sql.append(", " + quoted_name(field.name) + " ").append(column_rule(field.type).first);
  }
  if (layout.type.open) sql += ", attributes TEXT";
  std::string key;
  for (const std::string& field : layout.key) {
    key += (key.empty() ? "" : ", ") + quoted_name(field);
  }
  database.execute(sql + ", UNIQUE (" + key + ")); CREATE VIEW " + quoted_name(dataset.name) +
                   " AS SELECT " + columns_of(layout) + " FROM " + table_of(dataset) + ";" +
                   triggers_of(dataset, layout));
}

void save_layout(Database& database, const Dataset& dataset, const Layout& layout) {
  std::string key;
  for (const std::string& field : layout.key) {
    format::append_json_string(key += key.empty() ? '[' : ',', field);
  }
  Statement(database, "INSERT INTO ldv_layouts VALUES (?, ?, ?, ?)")
      .with(dataset.id, key + ']', std::int64_t{layout.active}, layout.type.name)
      .run();
}

std::string table_of(const Dataset& dataset) { return "ldv_dataset_" + std::to_string(dataset.id); }

std::string columns_of(const Layout& layout) {
  std::string columns;
  for (const DeclaredField& field : layout.type.fields) {
    columns += (columns.empty() ? "" : ", ") + quoted_name(field.name);
  }
  return layout.type.open ? columns + ", attributes" : columns;
}

RowWriter::RowWriter(Database& database, const Dataset& dataset, const Layout& layout,
                     bool replaces)
    : database_(database),
      dataset_(dataset),
      open_(layout.type.open),
      insert_(database, insertion(dataset, layout, replaces)) {
  for (const std::string& name : layout.key)
    key_.push_back(layout.type.find(name) - layout.type.fields.data());
  database.execute("PRAGMA cache_size = -64000");  // Room for the index of a few million keys.
}

void RowWriter::write(std::span<const Row> rows) {
  write(rows, reserve_versions(database_, dataset_, std::ssize(rows)));
}

void RowWriter::write(std::span<const Row> rows, std::int64_t version) {
  constexpr std::size_t kWorthSorting = 1000;
  if (rows.size() < kWorthSorting) {
    for (const Row& row : rows) write(row, ++version);
  } else {
    for (const Row* row : in_order_of_keys(rows)) write(*row, ++version);
  }
}

// Each page of the index is then visited once. Of rows with one key, the last stays the last.
std::vector<const Row*> RowWriter::in_order_of_keys(std::span<const Row> rows) const {
  std::vector<const Row*> order;
  order.reserve(rows.size());
  for (const Row& row : rows) order.push_back(&row);
  const auto is_loose = [&](std::size_t place) {
    return std::ranges::any_of(rows, [&](const Row& row) {
      return row.cells[place].index() != rows[0].cells[place].index();
    });
  };
  if (std::ranges::any_of(key_, is_loose)) return order;  // For SQLite, 1 and 1.0 are one key.
  std::ranges::stable_sort(order, [&](const Row* a, const Row* b) {
    for (const std::size_t place : key_) {
      if (const auto sign = a->cells[place] <=> b->cells[place]; std::is_neq(sign))
        return std::is_lt(sign);
    }
    return false;
  });
  return order;
}

void RowWriter::write(const Row& row, std::int64_t version) {
  insert_.with(version);
  int index = 1;
  for (const Cell& cell : row.cells) insert_.bind_cell(++index, cell);
  if (open_) insert_.bind(++index, row.rest.empty() ? std::string_view("{}") : row.rest);
  insert_.run();
}

std::unique_ptr<Table> make_records(Database& database, const Dataset& dataset) {
  return std::make_unique<Records>(database, dataset);
}

}  // namespace ldv::store
