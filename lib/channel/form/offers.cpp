#include "channel/form/offers.h"

#include <array>
#include <span>
#include <tuple>

#include "channel/catalog.h"
#include "channel/form/titles.h"
#include "core/text.h"

namespace ldv::channel::form {
namespace {

using Kind = Input::Kind;

Kind kind_of(Parameter::Use use) {
  // In the order of Parameter::Use.
  constexpr std::array kKinds = {Kind::kAny,      Kind::kText,      Kind::kNumber,
                                 Kind::kLatitude, Kind::kLongitude, Kind::kDistance};
  return kKinds.at(static_cast<std::size_t>(use));
}

Kind kind_of(const Column& column, Kind otherwise) {
  // In the order of store::FieldType.
  const std::array kinds = {otherwise, Kind::kFlag, Kind::kWhole, Kind::kNumber, Kind::kText};
  const store::DeclaredField* field = column.table->layout.type.find(column.field);
  return field == nullptr ? otherwise : kinds.at(static_cast<std::size_t>(field->type));
}

// The field by which a parameter picks a person's record, if it does.
std::optional<Column> picked_by(const Relations& relations, const Column& parameter) {
  for (const Column& column : relations.equal_to(parameter)) {
    if (column.table && column.table->personal &&
        (column.is_whole_key() || store::same_name(column.field, kOwnerField))) {
      return column;
    }
  }
  return std::nullopt;
}

// The channel may choose among the records by whose they are.
bool singles_out(const Relations& relations, const std::shared_ptr<const Table>& table) {
  std::vector<std::string> fields = table->layout.key;
  fields.emplace_back(kOwnerField);
  return std::ranges::any_of(fields, [&](const std::string& field) {
    return has(relations.loose, {table, field}) || relations.is_given({table, field});
  });
}

// The channel looks up the subscriber's own row by that field, as a place by its id. The dataset
// is not declared as personal, and its keys may be all that keeps strangers out.
bool is_lookup(const Relations& relations, const Column& column) {
  if (column.is_whole_key() && relations.has_place_in(*column.table)) return true;
  return column.table->has_in_key(column.field) && relations.tables.size() > 1 &&
         !has(relations.news, column.table) && !relations.is_joined(column);
}

// Of history only the sources can be listed without reading it all.
bool is_searchable(const Column& column) {
  return column.table && !column.table->personal &&
         (column.table->dataset.mode == store::Mode::kUpsert ||
          store::same_name(column.field, "source"));
}

Input parameter_input(const Relations& relations, const Parameter& parameter) {
  Input input{.target = {nullptr, parameter.name},
              .name = parameter.name,
              .label = title_of(parameter.name),
              .kind = kind_of(parameter.use)};
  if (input.kind == Kind::kDistance && store::same_name(input.name, "km")) input.label = "Distance";
  if (has(relations.counts, input.target)) input.kind = Kind::kWhole;
  if ((input.refers = picked_by(relations, input.target))) {
    input.origin = Input::Origin::kOwnRecord;
    input.kind = kind_of(*input.refers, Kind::kText);
    return input;
  }
  if (has(relations.loose, input.target)) return input;
  input.unknown = Input::Unknown::kSuspect;
  input.listed = !http::names_a_secret(input.name);
  for (const Column& column : relations.equal_to(input.target)) {
    if (!is_searchable(column)) continue;
    input.known_in.push_back(column);
    input.kind = kind_of(column, input.kind);
    input.listed &= !is_lookup(relations, column);
    if (column.table->published && column.is_whole_key()) input.refers = column;
  }
  input.listed |= input.refers.has_value();
  if (input.kind == Kind::kFlag) input.known_in.clear();
  return input;
}

// Those that a channel makes a point of, and then those that are named so.
void pair_places(std::span<Input> inputs, std::span<const Relations> relations) {
  const auto is_free = [](const Input& input) {
    return input.longitude.empty() && input.is_asked() && input.kind != Kind::kText &&
           input.kind != Kind::kFlag && input.kind != Kind::kWhole;
  };
  const auto pair_up = [&](const auto& is_place) {
    for (Input& latitude : inputs) {
      for (Input& longitude : inputs) {
        const bool taken = std::ranges::count(inputs, longitude.name, &Input::longitude) > 0;
        if (taken || &latitude == &longitude || !is_free(latitude) || !is_free(longitude) ||
            !is_place(latitude.target, longitude.target)) {
          continue;
        }
        latitude.kind = Kind::kLatitude;
        longitude.kind = Kind::kLongitude;
        latitude.longitude = longitude.name;
        latitude.known_in = longitude.known_in = {};
      }
    }
  };
  pair_up([&](const Column& latitude, const Column& longitude) {
    return std::ranges::any_of(relations, [&](const Relations& one) {
      return has(one.places, {latitude, longitude});
    });
  });
  pair_up([](const Column& latitude, const Column& longitude) {
    constexpr std::string_view kWord = "latitude";
    std::string title = lower(title_of(latitude.field));
    const std::size_t word = title.find(kWord);
    return word != std::string::npos &&
           title.replace(word, kWord.size(), "longitude") == lower(title_of(longitude.field));
  });
}

// Where the values are known that a field is compared with. Publishers make up the values that
// everyone else chooses from.
std::vector<Column> sources_for(const Column& field, bool published,
                                std::span<const Relations> all) {
  std::vector<Column> sources;
  for (const Relations& relations : all) {
    for (const Column& other : relations.equal_to(field)) {
      const Column& source = published ? field : other;
      if (is_searchable(source) && !has(sources, source)) sources.push_back(source);
    }
  }
  return sources;
}

// Where two datasets are joined by their keys, the record that comes first in this order is made
// first, and the other refers to it.
auto precedence_of(const Table& table) {
  return std::tuple(!table.personal, table.layout.active, table.dataset.id);
}

}  // namespace

Offers::Offers(store::Database& database, const BrokerSettings& settings)
    : offered_(settings.channels),
      tables_(list_tables(database, settings)),
      channels_(list_channels(database)) {
  for (const Channel& channel : channels_) relations_.push_back(read_relations(channel, tables_));
}

std::vector<Offer> Offers::for_anyone() const {
  std::vector<Offer> offers;
  for (const Channel& channel : channels_) {
    if (offered_.empty() || lists(offered_, channel.name)) offers.push_back(of(channel));
  }
  for (const auto& table : tables_) {
    if (table->kept) offers.push_back(of(table, Offer::Kind::kRecord));
  }
  return offers;
}

std::vector<Offer> Offers::for_publishers() const {
  std::vector<Offer> offers;
  for (const auto& table : tables_) {
    if (table->published) offers.push_back(of(table, Offer::Kind::kPublication));
  }
  return offers;
}

Offer Offers::of(const Channel& channel) const {
  const Relations& relations = relations_of(channel);
  Offer offer{Offer::Kind::kChannel, "channel/" + std::to_string(channel.id), channel.name,
              title_of(channel.name), channel.description};
  for (const Parameter& parameter : channel.parameters) {
    const Input& input = offer.inputs.emplace_back(parameter_input(relations, parameter));
    if (!input.is_asked() && input.refers->table->kept && !has(offer.tables, input.refers->table))
      offer.tables.push_back(input.refers->table);
  }
  pair_places(offer.inputs, {&relations, 1});
  for (const auto& table : offer.tables) {
    std::vector<Input> fields = of(table, Offer::Kind::kRecord).inputs;
    const bool clashes = std::ranges::any_of(fields, [&](const Input& field) {
      return field.is_asked() && find_named(offer.inputs, field.name) != nullptr;
    });
    for (Input& field : fields) {
      if (clashes || !field.is_asked()) field.name.insert(0, table->dataset.name + '.');
      if (clashes && !field.longitude.empty()) field.longitude.insert(0, table->dataset.name + '.');
      offer.inputs.push_back(std::move(field));
    }
  }
  return offer;
}

Tables Offers::private_to_subscriber(const Channel& channel) const {
  const Relations& relations = relations_of(channel);
  Tables tables;
  for (const auto& table : relations.tables) {
    const bool is_all_the_news =
        !relations.news.empty() &&
        std::ranges::count(relations.news, table) == std::ssize(relations.news);
    if (table->personal && (!is_all_the_news || singles_out(relations, table)))
      tables.push_back(table);
  }
  return tables;
}

std::vector<Relations::Pair> Offers::places() const {
  std::vector<Relations::Pair> found;
  for (const Relations& relations : relations_) {
    for (const Relations::Pair& place : relations.places) {
      const auto is_picked = [&](const Relations::Pair& pair) {
        return pair.first.table == place.first.table && !pair.second.table &&
               pair.first.table->has_in_key(pair.first.field);
      };
      if (is_searchable(place.first) && !has(found, place) &&
          std::ranges::none_of(relations.equalities, is_picked)) {
        found.push_back(place);
      }
    }
  }
  return found;
}

const Relations& Offers::relations_of(const Channel& channel) const {
  return relations_.at(std::ranges::find(channels_, channel.id, &Channel::id) - channels_.begin());
}

Offer Offers::of(const std::shared_ptr<const Table>& table, Offer::Kind kind) const {
  const store::Dataset& dataset = table->dataset;
  Offer offer{kind, "dataset/" + std::to_string(dataset.id), dataset.name, title_of(dataset.name)};
  if (kind == Offer::Kind::kRecord)
    offer.description = "Make or change your own record. What you leave empty stays as it is.";
  offer.tables = {table};
  for (const store::DeclaredField& field : table->layout.type.fields) {
    if (store::same_name(field.name, kOwnerField)) continue;
    offer.inputs.push_back(input_for({table, field.name}, kind == Offer::Kind::kPublication));
  }
  pair_places(offer.inputs, relations_);
  return offer;
}

Input Offers::input_for(const Column& field, bool published) const {
  Input input{.target = field,
              .name = field.field,
              .label = title_of(field.field),
              .kind = kind_of(field, Kind::kAny),
              .refers = key_named_by(field)};
  if (input.refers && input.refers->table->personal) {
    input.origin = Input::Origin::kOwnRecord;
  } else if (input.refers) {
    const Table& other = *input.refers->table;
    if (is_made_up(*input.refers)) input.label = title_of(other.layout.type.name);
    input.known_in = {*input.refers};
    input.unknown = published ? Input::Unknown::kRefused : Input::Unknown::kSuspect;
  } else if (field.is_whole_key()) {
    if (is_made_up(field)) input.origin = Input::Origin::kMadeUp;
  } else if (input.kind == Kind::kText) {
    input.known_in = sources_for(field, published, relations_);
    input.unknown = published ? Input::Unknown::kFine : Input::Unknown::kSuspect;
  }
  input.listed = true;
  return input;
}

// The whole key of another dataset, that some channel joins the field to.
std::optional<Column> Offers::key_named_by(const Column& field) const {
  for (const Relations& relations : relations_) {
    for (const auto& [one, other] : relations.equalities) {
      if (one != field || !other.is_whole_key() || other.table == field.table) continue;
      if (other.table->personal && !field.table->personal) continue;
      if (!field.is_whole_key() || precedence_of(*other.table) < precedence_of(*field.table))
        return other;
    }
  }
  return std::nullopt;
}

// A key such as a town's name means something, and is asked for.
bool Offers::is_made_up(const Column& field) const {
  const Kind kind = kind_of(field, Kind::kAny);
  if (!field.table->kept && !field.table->published) return false;
  if (kind == Kind::kFlag) return false;
  if (lower(field.field).ends_with("id") || (field.table->published && kind == Kind::kWhole))
    return true;
  return field.table->personal &&
         std::ranges::any_of(relations_, [&](const Relations& one) { return one.is_given(field); });
}

}  // namespace ldv::channel::form
