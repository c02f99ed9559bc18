#include "store/shapes.h"

#include <algorithm>
#include <utility>

#include "format/json/json_document.h"

namespace ldv::store {

void split_own_values(std::string_view list, std::vector<std::string_view>& items) {
  items.clear();
  while (list.size() > 1) {
    list.remove_prefix(1);
    items.push_back(list.substr(0, std::min(list.find(','), list.size() - 1)));
    list.remove_prefix(items.back().size());
  }
}

ShapeReader::ShapeReader(Database& database)
    : find_(database, "SELECT fixed, varying FROM ldv_shapes WHERE id = ?") {}

AttributesView ShapeReader::attributes(std::int64_t shape, std::string_view own) {
  const auto [known, is_new] = shapes_.try_emplace(shape);
  if (is_new) known->second = load(shape);
  split_own_values(own, items_);
  attributes_.clear();
  auto place = known->second.places.begin();
  for (auto [name, value] : known->second.fixed.view()) {
    if (const int at = *place++; at >= 0 && std::cmp_less(at, items_.size())) {
      const std::string_view item = items_[at];
      value = item.starts_with('"') ? Value(item.substr(1, item.size() - 2))
                                    : Value(parse_number(item).value_or(0));
    }
    attributes_.add(name, value);
  }
  return attributes_.view();
}

ShapeReader::Shape ShapeReader::load(std::int64_t id) {
  Shape shape;
  if (!find_.with(id).step()) return shape;
  const std::vector<format::Node> varying = format::read_json(find_.text(1)).children;
  AttributesBuilder fixed;
  for (const format::Node& node : format::read_json(find_.text(0)).children) {
    fixed.add(node.name, format::Record().value({node.name, node.text, node.kind}));
    const auto own = std::ranges::find(varying, node.name, &format::Node::text);
    shape.places.push_back(own == varying.end() ? -1 : static_cast<int>(own - varying.begin()));
  }
  shape.fixed = fixed.build();
  return shape;
}

NumberReader::NumberReader(Database& database, std::string name)
    : name_(std::move(name)), find_(database, R"(
SELECT (SELECT value FROM json_each(fixed) WHERE key = ?2 AND type IN ('integer', 'real')),
       (SELECT key FROM json_each(varying) WHERE value = ?2) FROM ldv_shapes WHERE id = ?1)") {}

std::optional<double> NumberReader::number(std::int64_t shape, std::string_view own) {
  const auto [known, is_new] = places_.try_emplace(shape);
  Place& place = known->second;
  if (is_new && find_.with(shape, name_).step()) {
    if (!find_.is_null(0)) place.fixed = find_.number(0);
    if (!find_.is_null(1)) place.own = find_.integer(1);
  }
  if (!place.own || own.size() < 2) return place.fixed;
  own = own.substr(1, own.size() - 2);
  for (std::int64_t i = 0; i < *place.own; ++i) own.remove_prefix(own.find(',') + 1);
  return parse_number(own.substr(0, own.find(',')));
}

}  // namespace ldv::store
