#include "format/record_times.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "format/output.h"

namespace ldv::format {
namespace {

// Fewer rows may each have another source by chance.
constexpr std::size_t kRowsOfSnapshot = 20;

bool is_compact_date(std::string_view text, std::size_t length) {
  return text.size() == length && (text.starts_with("19") || text.starts_with("20")) &&
         std::ranges::all_of(text, is_digit);
}

// As Unix times, 20260131 and 202601311405 would be in 1970 and 1976. But the first may also count
// seconds, so its field has to say that it is a date. Empty for any other text.
std::string compact_date_as_iso(std::string_view text, bool named_date) {
  if (!is_compact_date(text, 12) && !(named_date && is_compact_date(text, 8))) return {};
  return std::string(text).insert(8, "T");
}

// A date's cell may carry a midnight of its own.
std::string join_date_and_time(std::string_view date, std::string_view time) {
  if (const std::size_t colon = date.find(':'); colon != std::string_view::npos) {
    date = date.substr(0, date.find_last_of(" T", colon));
  }
  return std::string(date).append(is_compact_date(date, 8) ? "T" : " ").append(time);
}

// As in "Average", "Total north" and "north Max:". Until a table has shown that its rows have
// times, most of those could as well be sources.
bool names_a_total(const Field& cell, bool has_had_time) {
  constexpr std::array<std::string_view, 21> kWords = {
      "total",  "totals", "subtotal", "sum",        "average", "avg",     "mean",
      "median", "count",  "min",      "minimum",    "max",     "maximum", "stdev",
      "summe",  "gesamt", "somme",    "mittelwert", "moyenne", "totale",  "promedio"};
  const std::string_view label = trim(cell.text.substr(0, cell.text.find_first_of(":(")));
  const auto is_one = [&](std::string_view word) {
    const std::string folded = fold_name(word);
    return has_had_time ? std::ranges::count(kWords, folded) > 0 : folded == kWords[0];
  };
  return cell.kind == Field::Kind::kCell &&
         (is_one(label.substr(label.rfind(' ') + 1)) || is_one(label.substr(0, label.find(' '))));
}

// Most times are only digits and a point, and then need none of the rules for dates.
bool may_be_plain(const Record& record, const RecordPlan& plan, const Field& field) {
  const std::size_t length = field.text.size();
  const bool may_be_date = (length == 12 || length == 14) && field.text.find('.') == kNowhere;
  return !may_be_date && !plan.time_may_be_day_number && !plan.date_stands_alone &&
         record.decimal_mark != DecimalMark::kComma;
}

}  // namespace

RecordTimes::RecordTimes(const ParseOptions& options, Tally& tally)
    : tally_(tally), interval_(from_seconds(options.interval)), times_(options.timezone) {}

void RecordTimes::begin_row(const Record& record, const RecordPlan& plan) {
  ++rows_;
  if (!plan.date) return;
  // A table may give the date only where it changes, even on a row of its own.
  const Field& date = record.fields[*plan.date];
  if (!record.from_table || (!date.text.empty() && !names_a_total(date, true))) {
    last_date_ = date.text;
  }
}

bool RecordTimes::is_total(const Record& record, const RecordPlan& plan) const {
  const auto& source = plan.roles[kSourceRole];
  if (!plan.roles[kTimeRole] || plan.time_field(record) != nullptr) return false;
  return (source && names_a_total(record.fields[source->index], has_had_time_)) ||
         (plan.date && names_a_total(record.fields[*plan.date], has_had_time_));
}

bool RecordTimes::read(const Record& record, const RecordPlan& plan, WrittenTime& time) {
  const Field* field = plan.time_field(record);
  if (field == nullptr) return true;
  if (may_be_plain(record, plan, *field)) {
    if (const auto decimal = read_decimal(field->text)) {
      time.month_first = time.day_first = unix_time_of(*decimal);
      return true;
    }
  }
  time = read_written(record, plan, *field);
  return time.valid() || plan.roles[kTimeRole]->tentative;
}

[[gnu::noinline]] WrittenTime RecordTimes::read_written(const Record& record,
                                                        const RecordPlan& plan,
                                                        const Field& field) {
  const bool named_date = plan.time_may_be_day_number || plan.date_stands_alone;
  if (const auto iso = compact_date_as_iso(field.text, named_date); !iso.empty()) {
    if (const WrittenTime time = times_.read_both_ways(iso); time.valid()) return time;
  }
  if (field.kind == Field::Kind::kNumber) return times_.read_both_ways(field.text);
  if (plan.date && field.text.find(':') <= 2) {
    const WrittenTime joined = times_.read_both_ways(join_date_and_time(last_date_, field.text));
    if (joined.valid()) return joined;
  }
  if (field.kind == Field::Kind::kCell &&
      (plan.time_may_be_day_number || record.decimal_mark == DecimalMark::kComma ||
       std::ranges::any_of(field.text, [](char c) { return c == ',' || c == ' '; }))) {
    if (const auto number = record.number(field)) {
      if (plan.time_may_be_day_number && may_be_day_number(*number)) {
        return WrittenTime::certain(times_.from_day_number(*number));
      }
      return times_.read_both_ways(to_text(*number));
    }
  }
  return times_.read_both_ways(field.text);
}

void RecordTimes::accept_row(const Record& record, const RecordPlan& plan, WrittenTime& time) {
  has_had_time_ = has_had_time_ || time.valid();
  if (interval_ <= 0 || time.valid()) return;
  time = WrittenTime::certain(std::min(rows_ - 1, kMaxTime / interval_) * interval_);
  if (const auto& source = plan.roles[kSourceRole]) {
    spaced_sources_.add(record.fields[source->index].text);
  }
}

void RecordTimes::warn_of(const Record& record, const RecordPlan& plan) {
  if (!plan.roles[kTimeRole]) return;
  if (plan.unused_time_of_day) {
    tally_.drop("no-time", [&] {
      return at_line(record.line) + " is dated at midnight, though it has a time of day in " +
             excerpt(plan.names[*plan.unused_time_of_day]) + ". To use that, set time-field to it.";
    });
  }
  const Field& time = record.fields[plan.roles[kTimeRole]->index];
  if (record.from_table && !plan.time_may_be_day_number &&
      may_be_day_number(record.number(time).value_or(0))) {
    tally_.drop("no-time", [&] {
      return at_line(record.line) + " has the time " + excerpt(time.text) +
             ", which is taken as seconds. If it is a spreadsheet's day number, call its column "
             "\"date\".";
    });
  }
}

void RecordTimes::finish() {
  if (spaced_sources_.all_differ() && spaced_sources_.count() >= kRowsOfSnapshot) {
    tally_.drop("no-time", [] {
      return "each source has one row, and interval makes each later than the one before, so the "
             "first may expire. If the table is of one instant, leave interval unset.";
    });
  }
}

}  // namespace ldv::format
