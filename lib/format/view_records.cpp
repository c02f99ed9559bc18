#include "format/view_records.h"

#include <algorithm>

#include "core/error.h"
#include "core/name_set.h"
#include "format/limits.h"
#include "format/time/times.h"

namespace ldv::format {
namespace {

[[noreturn]] void refuse(const std::string& what) {
  throw DocumentError(Error::Kind::kInput, "is part of a view, but has " + what);
}

const Node* array_in(const Node& line, std::string_view name) {
  const Node* node = line.child(name);
  const bool is_array = node != nullptr && node->kind == Field::Kind::kMissing &&
                        std::ranges::all_of(node->children, &Node::listed);
  return is_array ? node : nullptr;
}

std::string_view text_in(const Node& line, std::string_view name) {
  const Node* node = line.child(name);
  return node == nullptr ? std::string_view() : node->text;
}

}  // namespace

Row read_row(const Record& record, Time stamp) {
  if (record.fields.size() > kMaxAttributes + 2) throw too_many_attributes();
  std::string_view source;
  std::optional<double> value;
  AttributesBuilder attributes;
  NameSet names;
  for (const Field& field : record.fields) {
    if (field.name == "source") {
      source = field.text;
    } else if (field.name == "value") {
      value = record.number(field);
    } else if (names.insert(field.name)) {
      attributes.add(field.name, record.value(field));
    }
  }
  if (source.empty() || !value) refuse("a row without a source or a numeric value");
  if (source.size() > kMaxNameBytes) throw source_too_long();
  return {SharedText(source), *value, stamp, attributes.build()};
}

Time read_stamp(std::string_view text) {
  const Time time = read_unix_time(text);
  if (time == kNoTime && !text.empty()) refuse(excerpt(text) + " for a time");
  return time;
}

std::uint64_t read_count(std::string_view text) {
  if (text.empty()) return 0;
  const auto count = read_decimal(text);
  if (!count || count->decimals > 0 || count->digits < 0) refuse(excerpt(text) + " for a count");
  return count->digits;
}

std::optional<ViewStep> read_view_step(const Node& line) {
  const Node* set = array_in(line, "set");
  const Node* removed = array_in(line, "removed");
  if (set == nullptr || removed == nullptr || line.child("source") != nullptr) return std::nullopt;

  ViewStep step{read_stamp(text_in(line, "time")), read_count(text_in(line, "seq")),
                text_in(line, "key") == "true"};
  if (step.time == kNoTime) refuse("no time");
  const Node* stamps = array_in(line, "stamps");
  if (stamps != nullptr && stamps->children.size() != set->children.size()) {
    refuse("more or fewer stamps than rows");
  }
  FlatFields flat;
  for (const Node& row : set->children) {
    flat.clear();
    flat.add(row);
    const Time stamp =
        stamps == nullptr ? step.time : read_stamp(stamps->children[row.position].text);
    step.set.push_back(read_row({flat.fields()}, stamp));
  }
  for (const Node& source : removed->children) step.removed.emplace_back(source.text);
  return step;
}

}  // namespace ldv::format
