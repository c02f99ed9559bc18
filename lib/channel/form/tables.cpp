#include "channel/form/tables.h"

#include "channel/catalog.h"

namespace ldv::channel::form {
namespace {

// Of all brokers, since a channel can be subscribed to on any.
std::vector<std::string> personal_names(store::Database& database) {
  std::vector<std::string> names;
  for (const Broker& broker : list_brokers(database)) {
    OptionReader options(broker.options);
    const std::vector<std::string> published = options.take_list("published");
    for (std::string& name : options.take_list("datasets")) {
      if (!lists(published, name)) names.push_back(std::move(name));
    }
  }
  return names;
}

}  // namespace

bool Table::has_in_key(std::string_view field) const { return lists(layout.key, field); }

bool Table::is_keyed_by(std::string_view field) const {
  return layout.key.size() == 1 && has_in_key(field);
}

std::string Table::value_of(const std::string& field) const {
  if (layout.type.find(field) != nullptr) return store::quoted_name(field);
  if (!layout.type.open) return "NULL";
  return "json_extract(attributes, " + store::quoted_text("$.\"" + field + '"') + ")";
}

// A feed may have spelt the name of an undeclared field in any case too.
std::string Table::owner() const {
  if (layout.type.find(kOwnerField) != nullptr) return "lower(email)";
  return layout.type.open ? "json_extract(lower(attributes), '$.email')" : "NULL";
}

Tables list_tables(store::Database& database, const BrokerSettings& settings) {
  const std::vector<std::string> personal = personal_names(database);
  Tables tables;
  for (const store::Dataset& dataset : store::list_datasets(database)) {
    Table table{dataset, store::layout_of(database, dataset)};
    if (dataset.mode == store::Mode::kUpsert) {
      table.personal = lists(personal, dataset.name);
      table.kept = lists(settings.datasets, dataset.name);
      table.published = lists(settings.published, dataset.name);
    } else {
      table.layout.key.clear();
    }
    tables.push_back(std::make_shared<const Table>(std::move(table)));
  }
  return tables;
}

bool Column::operator==(const Column& other) const {
  const auto id = [](const Column& column) { return column.table ? column.table->dataset.id : 0; };
  return id(*this) == id(other) && store::same_name(field, other.field);
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const auto& one) { return store::same_name(one, name); });
}

}  // namespace ldv::channel::form
