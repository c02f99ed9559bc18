#include "channel/session.h"

#include <utility>

#include "channel/broker_settings.h"
#include "channel/declarations.h"
#include "channel/language/dialect.h"
#include "channel/mail/mailing_list.h"
#include "channel/query/functions.h"
#include "channel/query/row_format.h"
#include "format/json/json_writer.h"
#include "store/records.h"

namespace ldv::channel {
namespace {

// A dataset is a view, and an index belongs on the table behind it.
void index_the_table(store::Database& database, Tokens& tokens) {
  const auto on = std::ranges::find_if(tokens, [](const Token& token) { return token.is("on"); });
  if (!tokens[0].is("create") || tokens.end() - on < 2) return;
  const auto dataset = store::find_dataset(database, on[1].name());
  if (dataset && dataset->mode == store::Mode::kUpsert) on[1].text = store::table_of(*dataset);
}

// VALUES without names need not give an open type's `attributes`.
void name_the_columns(store::Database& database, Tokens& tokens) {
  std::size_t into = 0;
  while (into < tokens.size() && !tokens[into].is("into")) into = after(tokens, into);
  if (!token_at(tokens, into + 2).is_any({"values", "select"})) return;
  const auto dataset = store::find_dataset(database, tokens[into + 1].name());
  if (!dataset) return;
  store::Layout layout = store::layout_of(database, *dataset);
  layout.type.open = false;
  Tokens named = tokens;
  replace(named, into + 2, into + 2,
          sql_tokens('(' + store::columns_of(layout) + ')', tokens[into].line));
  try {
    resolve(database, named, {});
    tokens = std::move(named);
  } catch (const LineError&) {
    // It gives `attributes` too, or has a fault that is better told of its own words.
  }
}

// The two are often given the wrong way round.
void check_latitudes(const Channel& channel, const Arguments& arguments, const Warn& warn) {
  for (std::size_t i = 0; i < std::min(arguments.size(), channel.parameters.size()); ++i) {
    const auto* whole = std::get_if<std::int64_t>(&arguments[i]);
    const auto* number = std::get_if<double>(&arguments[i]);
    const double degrees =
        number != nullptr ? *number : static_cast<double>(whole != nullptr ? *whole : 0);
    if (channel.parameters[i].use != Parameter::Use::kLatitude || std::abs(degrees) <= 90) continue;
    warn(channel.parameters[i].name + " is a latitude, so " + to_text(degrees) +
         " is nowhere. The order is " + signature_of(channel) + ".");
  }
}

}  // namespace

Session::Batch::Batch(store::Database& database)
    : transaction(database),
      channels(list_channels(database)),
      brokers(list_brokers(database)),
      subscriptions(database) {}

Session::Session(const std::string& path, Output output)
    : database_(open_durably(path)), output_(std::move(output)) {
  add_functions(database_);
}

void Session::read(std::string_view text, bool last, Time now) {
  now_ = now;
  const std::string whole = std::exchange(text_, {}).append(text);
  Lexer done(whole, std::exchange(line_, 1), last);
  try {
    for (Lexer lexer = done; !lexer.rest().empty(); done = lexer) run(parse_statement(lexer));
  } catch (const Unfinished&) {
    // The rest waits for more text.
  } catch (const Error&) {
    // SQLite ends the transaction itself on some errors, such as a full disk.
    if (!database_.in_transaction()) batch_.reset();
    end_batch();
    throw;
  }
  end_batch();
  if (last) return;
  line_ = done.line();
  text_ = done.rest();
}

void Session::finish() {
  if (!database_.in_transaction()) return;
  database_.execute("ROLLBACK");
  throw Error(Error::Kind::kInput, "BEGIN has no COMMIT, so what followed it is undone.");
}

void Session::run(const ParsedStatement& statement) {
  const auto carry_out = [&](const auto& action) {
    if constexpr (std::is_invocable_v<Declarer, decltype(action)>) {
      end_batch();
      store::Transaction transaction(database_);
      Declarer(database_, statement.conditional, output_.warn)(action);
      transaction.commit();
    } else if constexpr (!std::is_same_v<decltype(action), const Nothing&>) {
      this->run(action);
    }
  };
  try {
    std::visit(carry_out, statement.action);
  } catch (const LineError&) {
    throw;
  } catch (const store::DatabaseError& error) {
    throw LineError(statement.line,
                    error.is_in_statement() ? explain(database_, error) : error.what());
  } catch (const Error& error) {
    throw LineError(statement.line, error.what());
  }
}

void Session::run(const Subscribe& statement) {
  Batch& open = batch();
  const Channel* channel = find_named(open.channels, statement.channel);
  const Broker* broker = find_named(open.brokers, statement.broker);
  if (channel == nullptr) refuse_unknown(database_, Thing::kChannel, statement.channel);
  if (broker == nullptr) refuse_unknown(database_, Thing::kBroker, statement.broker);
  check_latitudes(*channel, statement.arguments, output_.warn);
  const bool by_mail = kind_of(*broker) == BrokerKind::kMail;
  if (statement.address.empty()) {
    open.ids.push_back(open.subscriptions.add(*channel, statement.arguments, broker->id));
    if (!by_mail) return;
    return output_.warn("the subscription has no address, so no mail goes out for it. Write ON " +
                        broker->name + " FOR \"someone@example.org\".");
  }
  if (!by_mail) {
    throw Error(Error::Kind::kInput,
                "FOR gives an e-mail address, and " + broker->name + " is no e-mail broker.");
  }
  store::Transaction transaction(database_);
  const std::int64_t id = mail::MailingList(database_, *broker)
                              .enrol(statement.address, *channel, statement.arguments, now_);
  transaction.commit();
  open.ids.push_back(id);
}

void Session::run(const Unsubscribe& statement) {
  const Batch& open = batch();
  std::optional<std::int64_t> channel;
  if (!statement.channel.empty()) {
    channel = require_named(database_, Thing::kChannel, open.channels, statement.channel).id;
  }
  store::Statement(database_,
                   "DELETE FROM ldv_subscriptions WHERE id = ? AND channel = coalesce(?, channel)")
      .with(statement.subscription, channel)
      .run();
  if (database_.changes() > 0) return;
  throw Error(Error::Kind::kNotFound, "there is no subscription " +
                                          format::excerpt(statement.subscription) +
                                          (channel ? " to " + statement.channel : "") + ".");
}

void Session::run(const Store& statement) {
  batch();
  const store::Dataset dataset =
      require_named(database_, Thing::kDataset, store::list_datasets(database_), statement.dataset);
  if (dataset.mode == store::Mode::kAppend) {
    throw Error(Error::Kind::kInput, dataset.name + " is history, which only ldvstoresink writes.");
  }
  const store::Layout layout = store::layout_of(database_, dataset);
  std::vector<store::Row> rows;
  for (const format::Node& record : statement.records) {
    try {
      rows.push_back(store::fit(layout.type, record));
    } catch (const store::Misfit& misfit) {
      throw LineError(static_cast<int>(record.line), std::string("the record ") + misfit.what());
    }
  }
  store::Transaction transaction(database_);
  store::RowWriter(database_, dataset, layout, statement.replaces).write(rows);
  transaction.commit();
}

void Session::run(const Sql& statement) {
  end_batch();
  Tokens tokens = to_sqlite(statement.tokens, {});
  index_the_table(database_, tokens);
  name_the_columns(database_, tokens);
  // SQLite's own BEGIN fails at the first write, without waiting, if a feed has written meanwhile.
  if (tokens[0].is("begin") && (tokens.size() == 1 || tokens[1].is("transaction"))) {
    tokens = sql_tokens("BEGIN IMMEDIATE", tokens[0].line);
  }
  store::Statement query(database_, render(resolve(database_, std::move(tokens), output_.warn)));
  const RowFormat format(query, statement.tokens);
  for (std::string row; query.step(); row.clear()) {
    format.append(row, query);
    output_.row(row);
  }
  output_.end_of_rows();
}

Session::Batch& Session::batch() { return batch_ ? *batch_ : batch_.emplace(database_); }

void Session::end_batch() {
  if (!batch_) return;
  const std::vector<std::int64_t> ids = std::move(batch_->ids);
  try {
    batch_->transaction.commit();
  } catch (...) {
    batch_.reset();
    throw;
  }
  batch_.reset();
  for (const std::int64_t id : ids)
    output_.row(format::Json::object().add("subscription", std::to_string(id)).text());
  output_.end_of_rows();
}

}  // namespace ldv::channel
