#include "channel/declarations.h"

#include "channel/broker_settings.h"
#include "channel/feed_settings.h"
#include "channel/language/uses.h"
#include "channel/query/body.h"
#include "store/records.h"

namespace ldv::channel {
namespace {

std::string table_of(Thing thing) { return "ldv_" + std::string(name_of(thing)) + 's'; }

std::string the(Thing thing, const std::string& name) {
  return "the " + std::string(name_of(thing)) + ' ' + name;
}

[[noreturn]] void refuse(const std::string& message) { throw Error(Error::Kind::kInput, message); }

}  // namespace

void refuse_unknown(store::Database& database, Thing thing, const std::string& name) {
  store::Statement names(database, "SELECT group_concat(name, ', ') FROM " + table_of(thing));
  names.step();
  throw Error(Error::Kind::kNotFound,
              "there is no " + std::string(name_of(thing)) + ' ' + name +
                  (names.is_null(0) ? "." : "; there are " + std::string(names.text(0)) + "."));
}

void Declarer::operator()(const CreateType& statement) {
  if (is_new(Thing::kType, statement.type.name)) store::save_type(database_, statement.type);
}

void Declarer::operator()(const CreateDataset& statement) {
  if (!is_new(Thing::kDataset, statement.name)) return;
  const auto type = store::find_type(database_, statement.type);
  if (!type) refuse_unknown(database_, Thing::kType, statement.type);
  store::Layout layout{type.value_or(store::RecordType()), {}, statement.active};
  for (const std::string& name : statement.key) {
    const store::DeclaredField* field = layout.type.find(name);
    if (field == nullptr || field->optional) {
      refuse("the key " + name + " must be a field that " + the(Thing::kType, layout.type.name) +
             " declares, without a ?.");
    }
    if (std::ranges::count(layout.key, field->name) > 0) refuse(name + " is in the key twice.");
    layout.key.push_back(field->name);
  }
  store::create_dataset(database_, statement.name, layout);
}

void Declarer::operator()(const CreateFeed& statement) {
  if (!is_new(Thing::kFeed, statement.name)) return;
  const std::string type = read_feed_settings(statement.options).type;
  if (!type.empty() && !exists(Thing::kType, type)) refuse_unknown(database_, Thing::kType, type);
  add_feed(database_, {.name = statement.name, .options = statement.options});
}

void Declarer::operator()(const ConnectFeed& statement) {
  const Feed feed = require_named(database_, Thing::kFeed, list_feeds(database_), statement.feed);
  const store::Dataset dataset =
      require_named(database_, Thing::kDataset, store::list_datasets(database_), statement.dataset);
  const std::string subject = the(Thing::kFeed, feed.name);
  const bool connected = feed.dataset == dataset.name;
  if (statement.connect && connected) return;
  if (statement.connect ? !feed.dataset.empty() : !connected) {
    refuse(subject + " is connected to " + (feed.dataset.empty() ? "nothing" : feed.dataset) + ".");
  }
  if (feed.started) refuse(subject + " is running. STOP FEED comes first.");
  if (dataset.mode == store::Mode::kAppend) {
    refuse(the(Thing::kDataset, dataset.name) + " is history, which only ldvstoresink writes.");
  }
  const std::string given = read_feed_settings(feed.options).type;
  const std::string held = store::layout_of(database_, dataset).type.name;
  if (!given.empty() && !store::same_name(given, held)) {
    refuse(subject + " gives the type " + given + ", but " + dataset.name + " holds the type " +
           held + ".");
  }
  store::Statement(database_, "UPDATE ldv_feeds SET dataset = ? WHERE id = ?")
      .with(statement.connect ? std::optional(dataset.name) : std::nullopt, feed.id)
      .run();
}

void Declarer::operator()(const StartFeed& statement) {
  const Feed feed = require_named(database_, Thing::kFeed, list_feeds(database_), statement.feed);
  if (statement.start && feed.dataset.empty()) {
    refuse(the(Thing::kFeed, feed.name) + " has no dataset. CONNECT FEED comes first.");
  }
  store::Statement(database_, "UPDATE ldv_feeds SET started = ? WHERE id = ?")
      .with(std::int64_t{statement.start}, feed.id)
      .run();
}

void Declarer::operator()(const CreateBroker& statement) {
  Broker broker = statement.broker;
  if ((!statement.replaces || conditional_) && !is_new(Thing::kBroker, broker.name)) return;
  const BrokerSettings settings = read_broker_settings(broker);
  const std::vector<Broker> brokers = list_brokers(database_);
  const Broker* old = find_named(brokers, broker.name);
  const bool by_mail = settings.kind == BrokerKind::kMail;
  if (old != nullptr && (kind_of(*old) == BrokerKind::kMail) != by_mail) {
    refuse(the(Thing::kBroker, broker.name) + " cannot change " + (by_mail ? "to" : "from") +
           " e-mail and keep its subscriptions. DROP it first.");
  }
  for (const std::string& name : settings.datasets) check_owners("datasets", name);
  for (const std::string& name : settings.published) check_owners("published", name);
  std::erase_if(broker.options, [](const auto& option) { return option.second.empty(); });
  save_broker(database_, broker);
}

// It only warns, since the dataset may be declared later.
void Declarer::check_owners(const std::string& option, const std::string& name) {
  const std::string subject = '"' + option + "\" names " + name;
  const auto dataset = store::find_dataset(database_, name);
  if (!dataset) return warn_(subject + ", but there is no such dataset yet.");
  const store::RecordType type = store::layout_of(database_, *dataset).type;
  if (dataset->mode == store::Mode::kAppend) {
    warn_(subject + ", but that is history, which only ldvstoresink writes.");
  } else if (!type.open && type.find("email") == nullptr) {
    warn_(subject + ", whose records cannot say whose they are. Give " +
          the(Thing::kType, type.name) + " a field email, or make it OPEN.");
  }
}

void Declarer::operator()(const CreateChannel& statement) {
  Channel channel = statement.channel;
  if (!is_new(Thing::kChannel, channel.name)) return;
  const Body body(database_, statement.body, channel.parameters, channel.continuous, warn_);
  std::vector<store::DeclaredField> fields;
  for (const store::Dataset& dataset : body.datasets()) {
    std::ranges::move(store::layout_of(database_, dataset).type.fields, std::back_inserter(fields));
  }
  find_uses(body.query(), fields, channel.parameters);
  add_channel(database_, channel, body.datasets());
}

void Declarer::operator()(const Drop& statement) {
  const auto& [thing, name] = statement;
  if (!exists(thing, name)) {
    if (!conditional_) refuse_unknown(database_, thing, name);
    return;
  }
  switch (thing) {
    case Thing::kType:
      refuse_if_used(statement, Thing::kDataset,
                     "id IN (SELECT dataset FROM ldv_layouts WHERE type = ?)");
      refuse_if_used(statement, Thing::kFeed, "options ->> 'type-name' = ? COLLATE NOCASE");
      store::Statement(database_, "DELETE FROM ldv_fields WHERE type = ?").with(name).run();
      [[fallthrough]];
    case Thing::kFeed:
      store::Statement(database_, "DELETE FROM " + table_of(thing) + " WHERE name = ?")
          .with(name)
          .run();
      break;
    case Thing::kDataset:
      refuse_if_used(statement, Thing::kFeed, "dataset = ?");
      refuse_if_used(statement, Thing::kChannel,
                     "id IN (SELECT channel FROM ldv_marks JOIN ldv_datasets d ON d.id = dataset "
                     "WHERE d.name = ?)");
      store::drop_dataset(database_,
                          require_named(database_, thing, store::list_datasets(database_), name));
      break;
    case Thing::kBroker:
      drop_broker(database_, require_named(database_, thing, list_brokers(database_), name));
      break;
    case Thing::kChannel:
      drop_channel(database_, require_named(database_, thing, list_channels(database_), name));
  }
}

bool Declarer::exists(Thing thing, const std::string& name) {
  return store::Statement(database_, "SELECT 1 FROM " + table_of(thing) + " WHERE name = ?")
      .with(name)
      .run()
      .has_value();
}

bool Declarer::is_new(Thing thing, const std::string& name) {
  if (!exists(thing, name)) return true;
  if (!conditional_) refuse(the(thing, name) + " exists already. DROP it, or write IF NOT EXISTS.");
  return false;
}

void Declarer::refuse_if_used(const Drop& drop, Thing user, const std::string& query) {
  store::Statement users(database_, "SELECT name FROM " + table_of(user) + " WHERE " + query);
  if (!users.with(drop.name).step()) return;
  refuse(the(drop.thing, drop.name) + " is used by " + the(user, std::string(users.text(0))) +
         ". DROP that first.");
}

}  // namespace ldv::channel
