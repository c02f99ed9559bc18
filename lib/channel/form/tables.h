// The datasets as an e-mail broker sees them: whose their records are, and who may read them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "channel/broker_settings.h"
#include "store/records.h"

namespace ldv::channel::form {

// A record belongs to the address in this field.
inline constexpr const char* kOwnerField = "email";

struct Table {
  store::Dataset dataset;
  store::Layout layout;    // History has no key.
  bool personal = false;   // Some broker lets people keep records here, which are their own affair.
  bool kept = false;       // This broker lets anyone keep a record here.
  bool published = false;  // This broker lets its publishers do so.

  bool has_in_key(std::string_view field) const;
  bool is_keyed_by(std::string_view field) const;  // And by nothing else.

  // These give SQL, over its view or the table behind that. The owner is in lower case, or null.
  std::string value_of(const std::string& field) const;
  std::string owner() const;
};

using Tables = std::vector<std::shared_ptr<const Table>>;

Tables list_tables(store::Database& database, const BrokerSettings& settings);

// A field of a dataset or, with no table, a parameter of a channel.
struct Column {
  std::shared_ptr<const Table> table;
  std::string field;

  bool is_whole_key() const { return table && table->is_keyed_by(field); }
  bool operator==(const Column& other) const;
};

// Whether the list has that name, in any letter case.
bool lists(const std::vector<std::string>& names, std::string_view name);

}  // namespace ldv::channel::form
