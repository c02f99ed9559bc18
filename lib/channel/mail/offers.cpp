#include "channel/mail/offers.h"

#include "channel/declarations.h"
#include "core/text.h"
#include "format/json/json_document.h"
#include "format/text_decoder.h"
#include "store/records.h"

namespace ldv::channel::mail {
namespace {

using Use = Parameter::Use;

constexpr std::size_t kLongestValue = 1000;
constexpr const char* kOwnerField = "email";

[[noreturn]] void refuse(const std::string& message) { throw Error(Error::Kind::kInput, message); }

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const auto& one) { return store::same_name(one, name); });
}

Offer offer_of(store::Database& database, const store::Dataset& dataset) {
  const store::Layout layout = store::layout_of(database, dataset);
  Offer offer{"dataset/" + std::to_string(dataset.id), dataset.name,
              "Make or change your own record. What you leave empty stays as it is."};
  for (const store::DeclaredField& field : layout.type.fields) {
    if (store::same_name(field.name, kOwnerField)) continue;
    const bool is_number =
        field.type == store::FieldType::kInteger || field.type == store::FieldType::kDouble;
    const Use use = field.type == store::FieldType::kString ? Use::kText : Use::kAny;
    offer.parameters.push_back({field.name, is_number ? Use::kNumber : use});
    offer.required.push_back(lists(layout.key, field.name));
  }
  return offer;
}

store::Cell read_value(const Parameter& parameter, const std::string& text) {
  if (parameter.use == Use::kText) return text;
  if (parameter.use == Use::kAny) {
    if (text == "true" || text == "false") return text == "true";
    const bool is_number = format::json_number_length(text) == text.size();
    return is_number ? store::read_number_cell(text).value_or(text) : text;
  }
  const std::optional<double> number = format::read_cell_number(text, format::DecimalMark::kEither);
  if (!number || (parameter.use == Use::kLatitude && std::abs(*number) > 90) ||
      (parameter.use == Use::kLongitude && std::abs(*number) > 180) ||
      (parameter.use == Use::kDistance && *number < 0)) {
    refuse(parameter.name + " must be " + std::string(hint_for(parameter)) + ", not " +
           format::excerpt(text) + ".");
  }
  return store::read_number_cell(text).value_or(number.value_or(0));
}

format::Node node_of(const std::string& name, const store::Cell& cell) {
  std::string json = "[";
  store::append_json_cell(json, cell);
  format::Node node = format::read_json(json + ']').children.at(0);
  return {name, std::move(node.text), {}, node.kind};
}

// Empty if there is none with that key.
format::Node stored_record(store::Database& database, const store::Layout& layout,
                           const Offer& offer, const Arguments& arguments) {
  std::string sql = "SELECT * FROM " + store::quoted_name(offer.name) + " WHERE 1";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (offer.required[i])
      sql +=
          " AND " + store::quoted_name(offer.parameters[i].name) + " = ?" + std::to_string(i + 1);
  }
  store::Statement row(database, sql);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (offer.required[i]) row.bind_cell(static_cast<int>(i + 1), arguments[i]);
  }
  if (!row.step()) return {};
  const int declared = static_cast<int>(layout.type.fields.size());
  format::Node record = layout.type.open ? format::read_json(row.text(declared)) : format::Node();
  for (int i = 0; i < declared; ++i) {
    const store::DeclaredField& field = layout.type.fields[i];
    const bool is_flag = field.type == store::FieldType::kBoolean && !row.is_null(i);
    record.children.push_back(
        node_of(field.name, is_flag ? store::Cell(row.integer(i) != 0) : row.cell(i)));
  }
  return record;
}

}  // namespace

std::vector<Offer> list_offers(store::Database& database, const BrokerSettings& settings) {
  std::vector<Offer> offers;
  for (const Channel& channel : list_channels(database)) {
    if (!settings.channels.empty() && !lists(settings.channels, channel.name)) continue;
    offers.push_back({"channel/" + std::to_string(channel.id), channel.name, channel.description,
                      channel.parameters, std::vector(channel.parameters.size(), true)});
  }
  for (const store::Dataset& dataset : store::list_datasets(database)) {
    if (dataset.mode == store::Mode::kUpsert && lists(settings.datasets, dataset.name)) {
      offers.push_back(offer_of(database, dataset));
    }
  }
  return offers;
}

std::string_view hint_for(const Parameter& parameter) {
  switch (parameter.use) {
    case Use::kNumber:
      return "a number";
    case Use::kLatitude:
      return "a latitude, from -90 to 90";
    case Use::kLongitude:
      return "a longitude, from -180 to 180";
    case Use::kDistance:
      return "a distance in km";
    default:
      return "";
  }
}

Arguments read_typed(const Offer& offer,
                     const std::function<std::string(const Parameter&)>& typed) {
  Arguments arguments;
  for (std::size_t i = 0; i < offer.parameters.size(); ++i) {
    const Parameter& parameter = offer.parameters[i];
    const std::string text(trim(typed(parameter)));
    if (text.empty() && offer.required[i]) refuse(parameter.name + " is missing.");
    if (text.size() > kLongestValue || format::has_control_character(text)) {
      refuse(parameter.name + " is too long, or is not text.");
    }
    arguments.push_back(text.empty() ? store::Cell() : read_value(parameter, text));
  }
  return arguments;
}

std::string describe(const std::vector<Parameter>& parameters, const Arguments& arguments) {
  std::string text;
  for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
    if (std::holds_alternative<Null>(arguments[i])) continue;
    store::append_json_cell(text += (text.empty() ? "" : ", ") + parameters[i].name + " = ",
                            arguments[i]);
  }
  return text;
}

void keep_record(store::Database& database, const Offer& offer, const Arguments& arguments,
                 const std::string& address) {
  const store::Dataset dataset =
      require_named(database, Thing::kDataset, store::list_datasets(database), offer.name);
  const store::Layout layout = store::layout_of(database, dataset);
  const bool keyed_by_owner = lists(layout.key, kOwnerField);
  Offer search = offer;
  Arguments values = arguments;
  search.parameters.push_back({kOwnerField});
  search.required.push_back(keyed_by_owner);
  values.emplace_back(address);

  format::Node record = stored_record(database, layout, search, values);
  const auto owns = [&](const format::Node& field) {
    return store::same_name(field.name, kOwnerField) && store::same_name(field.text, address);
  };
  if (!record.children.empty() && std::ranges::none_of(record.children, owns)) {
    refuse("That record of " + offer.name + " does not belong to " + address + ".");
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::holds_alternative<Null>(values[i])) continue;
    const std::string& name = search.parameters[i].name;
    std::erase_if(record.children,
                  [&](const auto& field) { return store::same_name(field.name, name); });
    record.children.push_back(node_of(name, values[i]));
  }
  try {
    const store::Row row = store::fit(layout.type, record);
    store::RowWriter(database, dataset, layout).write({&row, 1});
  } catch (const store::Misfit& misfit) {
    refuse(std::string("The record ") + misfit.what());
  }
}

}  // namespace ldv::channel::mail
