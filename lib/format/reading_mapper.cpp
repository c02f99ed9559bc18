#include "format/reading_mapper.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "format/csv/csv_row.h"
#include "format/limits.h"
#include "format/time/calendar_time.h"

namespace ldv::format {
namespace {

constexpr std::size_t kKeptPlans = 16;

// A number, kNullValue, or kNoValue for text and booleans, which become an attribute.
double read_value(const Record& record, const Field& field) {
  if (record.decimal_mark != DecimalMark::kComma) {
    if (const auto number = read_short_number(field.text)) return *number;
  }
  if (const auto number = record.number(field)) return *number;
  switch (field.kind) {
    case Field::Kind::kBoolean:
      return kNoValue;
    case Field::Kind::kCell:
      return means_no_value(field.text) ? kNullValue : kNoValue;
    case Field::Kind::kText: {
      // JSON has no neighbouring cells to settle what "1,234" means, but "97,5" needs none.
      if (const auto mark = decimal_mark_of(trim(field.text))) {
        return read_cell_number(trim(field.text), *mark).value_or(kNoValue);
      }
      const std::string word = fold_name(field.text.substr(0, 16));
      return word == "nan" || word == "inf" || word == "infinity" ? kNullValue : kNoValue;
    }
    default:
      return kNullValue;
  }
}

std::optional<std::int64_t> read_whole_number(const Record& record, const Field& field) {
  std::int64_t whole = 0;
  const char* end = field.text.data() + field.text.size();
  const auto [stop, error] = std::from_chars(field.text.data(), end, whole);
  if (error == std::errc() && stop == end) return whole;
  const auto number = record.number(field);
  if (!number || *number != std::trunc(*number) || std::abs(*number) > 9e18) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

// Many records may inherit one field, so it is measured before each is given a copy.
bool inherits_too_much(const Record& record) {
  std::size_t bytes = 0;
  for (const Field& field : record.fields.last(record.inherited)) bytes += field.text.size();
  return bytes > kMaxLineBytes;
}

// A sheet that has a row for each source, and a column for each time.
constexpr const char* kTimesAsColumns =
    "has times as the names of its columns. Turn it, so that each time is a row, and set "
    "layout=wide.";

bool has_times_as_columns(const Record& record) {
  const auto times = static_cast<std::size_t>(std::ranges::count_if(
      record.fields, [](const Field& field) { return !!parse_calendar_time(field.name); }));
  return record.from_table && times > 1 && 2 * times >= record.fields.size();
}

// Whole numbers may be the names of sources, but no name is a time or a fraction.
bool holds_data(const Record& header) {
  return !has_times_as_columns(header) &&
         std::ranges::any_of(header.fields, [](const Field& field) {
           const auto number = read_cell_number(field.name, DecimalMark::kEither);
           return number ? *number != std::trunc(*number) : !!parse_calendar_time(field.name);
         });
}

bool is_row_of_wide_table(const Record& header) {
  return header.fields.size() > 1 && parse_calendar_time(header.fields[0].name) &&
         std::ranges::all_of(header.fields.subspan(1), [](const Field& field) {
           return read_cell_number(field.name, DecimalMark::kEither).has_value();
         });
}

// {"value": {"0": 1, "1": 2}} or {"value": [1, 2]}: rows, not columns, give the fields their names.
bool is_by_columns(const Record& record) {
  return !record.from_table && record.fields.size() > 1 &&
         std::ranges::all_of(record.fields, [](const Field& field) {
           const std::string_view leaf = leaf_name(field.name);
           return field.name == "key" || (!leaf.empty() && is_digit(leaf[0]));
         });
}

bool holds_list_of_objects(const Node& node) {
  return std::ranges::any_of(node.children, [](const Node& child) {
    return (child.listed && !child.children.empty()) || holds_list_of_objects(child);
  });
}

bool has_path(const Node& node, std::string_view path) {
  const std::size_t dot = path.find('.');
  const Node* child = node.child(path.substr(0, dot));
  return child != nullptr &&
         (dot == std::string_view::npos || has_path(*child, path.substr(dot + 1)));
}

}  // namespace

ReadingMapper::ReadingMapper(const ParseOptions& options, Output& output)
    : output_(output), roles_(options), layout_(options.layout), times_(options, output.tally()) {
  if (layout_ == Layout::kWide && !(options.source_field + options.value_field).empty()) {
    throw Error(Error::Kind::kSetting,
                "with layout=wide the header holds the sources and the cells the values. Leave "
                "source-field and value-field unset.");
  }
}

void ReadingMapper::add(const Record& record) {
  const RecordPlan& plan = plan_for(record);
  times_.begin_row(record, plan);
  const auto& source = plan.roles[kSourceRole];
  if (!source && plan.sources.empty()) {
    reject("no-source", record, lack(kSourceRole, record));
    return;
  }
  if (plan.needed > 0 && record.fields[plan.needed - 1].kind == Field::Kind::kMissing) {
    reject("bad-line", record,
           "ends before its column " + excerpt(plan.names[plan.needed - 1]) + ".");
    return;
  }
  if (times_.is_total(record, plan)) {
    reject("bad-line", record, "is a row of totals.");
    return;
  }
  if (plan.attributes.size() > kMaxAttributes) return refuse(record, too_many_attributes());
  if (inherits_too_much(record)) return refuse(record, reading_too_long());
  Reading reading;
  WrittenTime time;
  if (!times_.read(record, plan, time)) return reject_time(record, *plan.time_field(record));
  if (!read_seq(record, plan, reading.seq)) return;
  times_.accept_row(record, plan, time);
  if (source) {
    const auto& value = plan.roles[kValueRole];
    reading.source = record.fields[source->index].text;
    add_reading(record, plan, reading, value ? &record.fields[value->index] : nullptr, time);
  }
  for (const std::size_t column : plan.sources) {
    reading.source = plan.names[column];
    add_reading(record, plan, reading, &record.fields[column], time);
  }
}

void ReadingMapper::add_reading(const Record& record, const RecordPlan& plan, Reading reading,
                                const Field* value, WrittenTime time) {
  attributes_.clear();
  if (value != nullptr) {
    reading.value = read_value(record, *value);
    if (is_absent(reading.value)) add_text_value(record, *value);
  }
  for (const auto& [index, name] : plan.attributes) {
    // A source is never converted, under its own name either.
    const Field& field = record.fields[index];
    const bool is_source =
        field.kind == Field::Kind::kCell && field.text.data() == reading.source.data();
    attributes_.add(name, is_source ? field.text : record.value(field));
  }
  reading.attributes = attributes_.view();

  if (reading.source.empty()) {
    reject("no-source", record,
           record.from_table ? "has an empty source; every row must name its own."
                             : "has an empty source.");
  } else if (reading.source.size() > kMaxNameBytes) {
    refuse(record, source_too_long());
  } else if (reading.attributes.packed().size() > kMaxLineBytes) {
    refuse(record, reading_too_long());
  } else if (!output_.add(reading, time)) {
    reject("bad-time", record,
           "has its day and month in the other order than date-order or the dates before it.");
  }
}

// In a table it is more often a number that was mistyped than a state such as "open". In JSON
// it is so only if it starts like one.
void ReadingMapper::add_text_value(const Record& record, const Field& field) {
  const Value value = record.value(field);
  attributes_.add("value", value);
  const std::size_t first = field.text.find_first_not_of(" +-.,");
  const bool starts_as_number = first != kNowhere && is_digit(field.text[first]);
  if (field.kind == Field::Kind::kCell ? std::holds_alternative<bool>(value) : !starts_as_number)
    return;
  output_.tally().drop("text-value", [&] {
    return at_line(record.line) + " has the value " + excerpt(field.text) +
           ", which is no number. It is kept as text, which averages leave out.";
  });
}

void ReadingMapper::reject_time(const Record& record, const Field& field) {
  reject("bad-time", record,
         "has " + excerpt(field.text) + " in its field " + excerpt(field.name) +
             ", which is no time. Write it as 2026-01-31T08:00:00Z, or set time-field.");
}

bool ReadingMapper::read_seq(const Record& record, const RecordPlan& plan, std::int64_t& seq) {
  const auto& match = plan.roles[kSeqRole];
  if (!match || record.fields[match->index].text.empty()) return true;
  const Field& field = record.fields[match->index];
  if (const auto small = read_decimal(field.text); small && small->decimals == 0) {
    seq = small->digits;
    return true;
  }
  seq = read_whole_number(record, field).value_or(kNoSeq);
  return seq != kNoSeq || match->tentative ||
         reject("bad-seq", record,
                "has " + excerpt(field.text) + " in its field " + excerpt(field.name) +
                    ", which is no whole number. Set seq-field if another field counts readings.");
}

const RecordPlan& ReadingMapper::plan_for(const Record& record) {
  for (const RecordPlan& plan : plans_) {
    if (record.shape != 0 && plan.shape == record.shape) return plan;
  }
  for (RecordPlan& plan : plans_) {
    if (!plan.fits(record)) continue;
    if (record.shape != 0) plan.shape = record.shape;
    return plan;
  }
  return make_plan(record);
}

const RecordPlan& ReadingMapper::make_plan(const Record& record) {
  RecordPlan plan(record, roles_, layout_);
  for (const Role role : {kValueRole, kTimeRole, kSeqRole}) {
    seen_.at(role) = seen_.at(role) || plan.roles.at(role);
    if (seen_.at(role) || roles_.given(role).empty() || !first_lack_.at(role).empty()) continue;
    first_lack_.at(role) = at_line(record.line) + " " + lack(role, record);
    unwarned_lack_.at(role) = true;
  }
  if (!within_document_) warn_of_lacks();
  times_.warn_of(record, plan);
  if (plans_.size() < kKeptPlans) return plans_.emplace_back(std::move(plan));
  return plans_[oldest_plan_++ % kKeptPlans] = std::move(plan);
}

void ReadingMapper::warn_of_lacks() {
  for (std::size_t role = 0; role < seen_.size(); ++role) {
    if (!std::exchange(unwarned_lack_.at(role), false) || seen_.at(role)) continue;
    output_.tally().drop("field-not-found", [&] { return first_lack_.at(role); });
  }
}

bool ReadingMapper::add_document(const Node& root, std::uint64_t line) {
  if (is_one_record(root)) {
    FlatFields flat;
    flat.add(root);
    add({flat.fields(), line});
    return true;
  }
  const auto weigh = [&](const Field& field, std::string_view /*within*/) {
    return layout_ == Layout::kWide ? 0 : roles_.weigh(field.name);
  };
  bool found = false;
  // A document may mix kinds of record, as of flows and of speeds, so a field is missed at its end.
  find_records(root, weigh, [&](Record record) {
    record.line += line - 1;
    within_document_ = true;
    const absl::Cleanup leave = [this] { within_document_ = false; };
    add(record);
    found = true;
  });
  warn_of_lacks();
  if (!found) {
    output_.reject("no-source", at_line(line) +
                                    " starts a document with no record in it, so "
                                    "there is no source.");
  }
  return false;
}

bool ReadingMapper::is_one_record(const Node& root) const {
  const auto has = [&](Role role) {
    if (!roles_.given(role).empty() && has_path(root, roles_.given(role))) return true;
    return std::ranges::any_of(root.children, [&](const Node& child) {
      return child.kind != Field::Kind::kMissing && !child.listed && roles_.suits(role, child.name);
    });
  };
  if (layout_ == Layout::kWide) return !holds_list_of_objects(root);
  return has(kSourceRole) && (has(kValueRole) || !holds_list_of_objects(root));
}

bool ReadingMapper::is_header(std::span<const Field> cells) const {
  const Role role = layout_ == Layout::kWide ? kTimeRole : kSourceRole;
  const auto names_role = [&](const Field& cell) { return roles_.suits(role, cell.text); };
  // A title such as "Date: | 2026-01-31" has such a name too, but not only names.
  const auto is_data = [&](const Field& cell) {
    return parse_calendar_time(cell.text) || (role == kSourceRole && Record().number(cell));
  };
  return std::ranges::any_of(cells, names_role) && std::ranges::none_of(cells, is_data);
}

bool ReadingMapper::is_first_of_data(std::span<const Field> cells) const {
  const std::size_t source = roles_.column_number(kSourceRole);
  if (source == 0 || source > cells.size()) return false;
  // Some programs number the columns in place of a header.
  const auto skips = [](const Field& a, const Field& b) {
    return read_number(a.text).value_or(NAN) + 1 != read_number(b.text).value_or(NAN);
  };
  const bool counts =
      is_any(cells[0].text, {"0", "1"}) && std::ranges::adjacent_find(cells, skips) == cells.end();
  return !counts && std::ranges::any_of(cells, [](const Field& cell) {
    return Record().number(cell) || parse_calendar_time(cell.text);
  });
}

void ReadingMapper::check_header(const Record& header) const {
  if (layout_ == Layout::kWide ? is_row_of_wide_table(header)
                               : !roles_.find(kSourceRole, header, true) && holds_data(header)) {
    output_.tally().count("no-source");
    throw Error(Error::Kind::kInput,
                "the table has no header: " + at_line(header.line) + " holds " +
                    list_names(header.fields) + ". Add a row of names" +
                    (layout_ == Layout::kWide
                         ? "."
                         : ", or set source-field, value-field and time-field to the numbers of "
                           "their columns, counted from 1."));
  }
  if (const auto source = roles_.find(kSourceRole, header, false);
      source && layout_ == Layout::kWide) {
    output_.tally().drop("guessed-source", [&] {
      return "with layout=wide, the column " + excerpt(header.fields[source->index].name) +
             " is taken for one source. If it names the sources, leave layout unset.";
    });
  }
  const std::string table = "the table, whose header is " + at_line(header.line) + ", ";
  for (const Role role : {kSourceRole, kValueRole, kTimeRole, kSeqRole}) {
    const bool wanted =
        role == kSourceRole ? layout_ == Layout::kLong : !roles_.given(role).empty();
    if (wanted && !roles_.find(role, header, true)) {
      // A single column is more likely some other text than a table.
      if (role == kSourceRole && header.fields.size() > 1) output_.tally().count("no-source");
      throw Error(Error::Kind::kInput, table + lack(role, header));
    }
  }
  const RecordPlan plan(header, roles_, layout_);
  if (!plan.roles[kTimeRole] && !plan.roles[kValueRole] && has_times_as_columns(header)) {
    output_.tally().drop("field-not-found", [&] { return table + kTimesAsColumns; });
  }
  // No row could be read. One column more may be ldvenc's last, which is no attribute.
  if (plan.attributes.size() > kMaxAttributes + 1) {
    throw Error(Error::Kind::kLimit, table + too_many_attributes().what() +
                                         ". Set layout=wide if each column is a source.");
  }
}

void ReadingMapper::finish() {
  times_.finish();
  for (std::size_t role = 0; role < seen_.size(); ++role) {
    if (!seen_.at(role) && !first_lack_.at(role).empty()) {
      throw Error(Error::Kind::kInput, first_lack_.at(role));
    }
  }
}

bool ReadingMapper::reject(Counter cause, const Record& record, const std::string& reason) {
  output_.reject(cause, at_line(record.line) + " " + reason);
  return false;
}

void ReadingMapper::refuse(const Record& record, const Error& limit) {
  reject("over-limit", record, std::string(limit.what()) + ".");
}

std::string ReadingMapper::lack(Role role, const Record& record) const {
  const std::string& given = roles_.given(role);
  if (given.empty() && has_times_as_columns(record)) return kTimesAsColumns;
  const std::string role_name(kRoleNames.at(role));
  std::string text = "has no " + (given.empty() ? role_name : "field " + excerpt(given)) +
                     "; its fields are " + list_names(record.fields) + ". Set " + role_name +
                     "-field to one of them";
  if (given.empty() && record.from_table) text += ", or layout=wide if each column is a source";
  if (given.empty() && record.from_table &&
      std::ranges::any_of(record.fields,
                          [](const Field& field) { return !!read_number(field.name); })) {
    text += ". If it has no header, give the columns' numbers, counted from 1";
  }
  if (is_by_columns(record)) {
    text +=
        ". If it is a table that is stored by columns, write an object for each row, as pandas "
        "does with orient=\"records\"";
  }
  return text + ".";
}

}  // namespace ldv::format
