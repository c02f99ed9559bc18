#include "channel/form/relations.h"

#include <optional>

#include "channel/language/dialect.h"
#include "channel/language/select.h"

namespace ldv::channel::form {
namespace {

class RelationReader {
 public:
  RelationReader(const Channel& channel, const Tables& tables)
      : channel_(channel), tokens_(to_sqlite(sql_tokens(channel.body), channel.parameters)) {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      for (const auto& table : tables) add_mention(i, table);
    }
  }

  Relations read() {
    std::size_t denied_until = 0;  // Within NOT (...), an equality says nothing of the results.
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const std::size_t open = at(i + 1).is_any({"exists", "in"}) ? i + 2 : i + 1;
      if (at(i).is("not") && at(open).is("("))
        denied_until = std::max(denied_until, closing(tokens_, open));
      if (at(i).is("create_point") && at(i + 1).is("(")) add_place(i);
      if (at(i).is("using") && at(i + 1).is("(")) add_using(i);
      if (at(i).is(kNewColumn) && at(i - 1).is(".")) add_news(i - 2);
      if (at(i).is_any({"=", "=="}) && i >= denied_until) add_equality(i);
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (!at(i - 1).is(".") && !has(equated_, i)) add_other_use(i);
    }
    return std::move(relations_);
  }

 private:
  struct Mention {
    std::shared_ptr<const Table> table;
    std::string alias;
    std::size_t position = 0;
  };

  const Token& at(std::size_t i) const { return token_at(tokens_, i); }

  Column parameter_at(std::size_t i) const {
    return {nullptr, channel_.parameters.at(parameter_index(at(i))).name};
  }

  // A keyword after the name is taken for an alias too, which does no harm.
  void add_mention(std::size_t i, const std::shared_ptr<const Table>& table) {
    if (!at(i).names(table->dataset.name) || at(i - 1).is(".") || at(i + 1).is(".")) return;
    const Token& alias = at(at(i + 1).is("as") ? i + 2 : i + 1);
    mentions_.push_back({table, alias.is_name() ? alias.name() : "", i});
    if (!has(relations_.tables, table)) relations_.tables.push_back(table);
  }

  // Subqueries may use one alias for different datasets.
  template <typename Fits>
  std::shared_ptr<const Table> nearest(std::size_t i, const Fits& fits) const {
    const auto away = [&](const Mention& one) {
      return std::max(one.position, i) - std::min(one.position, i);
    };
    const Mention* best = nullptr;
    for (const Mention& mention : mentions_) {
      if (fits(mention) && (best == nullptr || away(mention) < away(*best))) best = &mention;
    }
    return best == nullptr ? nullptr : best->table;
  }

  std::shared_ptr<const Table> table_named_at(std::size_t i) const {
    return nearest(i, [&](const Mention& one) {
      return at(i).names(one.alias) || at(i).names(one.table->dataset.name);
    });
  }

  // Nothing unless the tokens are just a parameter, `field` or `alias.field`.
  std::optional<Column> column_at(std::size_t first, std::size_t size) const {
    if (size == 1 && at(first).kind == Token::Kind::kParameter) return parameter_at(first);
    const Token& name = at(first + size - 1);
    if (!name.is_name() || (size != 1 && (size != 3 || !at(first + 1).is(".")))) return {};
    const auto declares = [&](const Mention& one) {
      return one.table->layout.type.find(name.name()) != nullptr;
    };
    auto table = size == 3 ? table_named_at(first) : nearest(first, declares);
    if (!table || name.name().find('"') != std::string::npos) return std::nullopt;
    return Column{std::move(table), name.name()};
  }

  void equate(const Column& a, const Column& b) {
    relations_.equalities.emplace_back(a, b);
    relations_.equalities.emplace_back(b, a);
  }

  void add_equality(std::size_t sign) {
    const std::size_t left_size = at(sign - 2).is(".") ? 3 : 1;
    const std::size_t right_size = at(sign + 2).is(".") ? 3 : 1;
    const Token& next = at(sign + right_size + 1);
    const bool ends =
        next.kind == Token::Kind::kSymbol ? next.is_any({")", ","}) : !next.is("collate");
    if (!ends || !at(sign - left_size - 1).is_any({"where", "on", "having", "and", "or", "("}))
      return;
    const auto left = column_at(sign - left_size, left_size);
    const auto right = column_at(sign + 1, right_size);
    if (!left || !right) return;
    equate(*left, *right);
    equated_.insert(equated_.end(), {sign - left_size, sign + 1});
  }

  void add_using(std::size_t keyword) {
    for (std::size_t i = keyword + 2; i < closing(tokens_, keyword + 1); i += 2) {
      std::vector<Column> sides;
      for (const Mention& one : mentions_) {
        if (one.position < keyword && one.table->layout.type.find(at(i).name()) != nullptr)
          sides.push_back({one.table, at(i).name()});
      }
      if (sides.size() >= 2) equate(sides.back(), sides[sides.size() - 2]);
    }
  }

  void add_place(std::size_t call) {
    const std::vector<TokenSpan> degrees = arguments_of(
        TokenSpan(tokens_).subspan(call, after(tokens_, call + 1) - call), "create_point");
    if (degrees.size() != 2) return;
    const auto latitude = column_at(degrees[0].data() - tokens_.data(), degrees[0].size());
    const auto longitude = column_at(degrees[1].data() - tokens_.data(), degrees[1].size());
    if (latitude && longitude && latitude->table == longitude->table)
      relations_.places.emplace_back(*latitude, *longitude);
  }

  void add_other_use(std::size_t first) {
    const std::size_t end = first + (at(first + 1).is(".") ? 3 : 1);
    const std::optional<Column> column = column_at(first, end - first);
    if (!column || at(first - 1).is_any({"by", "as"}) ||
        is_result_column(tokens_, first, at(end).is("as") ? end + 2 : end)) {
      return;
    }
    relations_.loose.push_back(*column);
    if (at(first - 1).is_any({"limit", "offset"})) relations_.counts.push_back(*column);
  }

  void add_news(std::size_t alias) {
    if (auto table = table_named_at(alias)) relations_.news.push_back(std::move(table));
  }

  const Channel& channel_;
  Tokens tokens_;
  std::vector<Mention> mentions_;
  std::vector<std::size_t> equated_;  // Where the sides of the equalities start.
  Relations relations_;
};

}  // namespace

std::vector<Column> Relations::equal_to(const Column& column) const {
  std::vector<Column> found = {column};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const auto& [one, other] : equalities) {
      if (one == found[i] && !has(found, other)) found.push_back(other);
    }
  }
  found.erase(found.begin());
  return found;
}

bool Relations::is_given(const Column& column) const {
  return std::ranges::any_of(equal_to(column), [](const Column& other) { return !other.table; });
}

bool Relations::is_joined(const Column& column) const {
  return std::ranges::any_of(equalities, [&](const Pair& pair) {
    return pair.first == column && pair.second.table && pair.second.table != column.table;
  });
}

bool Relations::has_place_in(const Table& table) const {
  return std::ranges::any_of(places,
                             [&](const Pair& place) { return place.first.table.get() == &table; });
}

Relations read_relations(const Channel& channel, const Tables& tables) {
  return RelationReader(channel, tables).read();
}

}  // namespace ldv::channel::form
