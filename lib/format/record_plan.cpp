#include "format/record_plan.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "format/time/calendar_time.h"

namespace ldv::format {
namespace {

constexpr std::array kRoles = {kSourceRole, kValueRole, kTimeRole, kSeqRole};

bool is_date_alone(std::string_view text) {
  const auto time = text.find(':') == kNowhere ? parse_calendar_time(text) : std::nullopt;
  return time && std::max(time->local.month_first, time->local.day_first) % (24 * kHour) == 0;
}

bool is_time_of_day(std::string_view text) {
  return text.find(':') <= 2 && is_digit(text[0]) && parse_calendar_time(text);
}

// As in "period_from" and "Uhrzeit", but not in "travel_time", which holds a duration, or
// in "peak_hour".
bool names_a_moment(std::string_view name) {
  const std::string leaf = fold_name(leaf_name(name));
  if (leaf == "hour" || leaf == "heure" || leaf == "hora") return true;
  return std::ranges::any_of(
      std::array{"from", "start", "begin", "uhr", "timeofday"},
      [&](const char* word) { return leaf.starts_with(word) || leaf.ends_with(word); });
}

}  // namespace

RecordPlan::RecordPlan(const Record& record, const FieldRoles& finder, Layout layout)
    : shape(record.shape), inherited(record.inherited) {
  for (const Field& field : record.fields) names.emplace_back(field.name);
  find_roles(record, finder, layout);
  find_date(record);
  if (finder.given(kTimeRole).empty()) find_time_of_day(record);
  sort_fields(record, finder, layout);
}

bool RecordPlan::fits(const Record& record) const {
  return inherited == record.inherited &&
         std::ranges::equal(names, record.fields, {}, {}, &Field::name);
}

const Field* RecordPlan::time_field(const Record& record) const {
  const auto& time = roles[kTimeRole];
  if (!time) return nullptr;
  const Field* field = &record.fields[time->index];
  if (field->text.empty() && date && date_stands_alone) field = &record.fields[*date];
  return field->text.empty() ? nullptr : field;
}

void RecordPlan::find_roles(const Record& record, const FieldRoles& finder, Layout layout) {
  if (layout == Layout::kLong) roles[kSourceRole] = finder.find(kSourceRole, record, true);
  // In a record that has our own shape, a nested `value` or `time` is just an attribute.
  const auto source = roles[kSourceRole];
  const bool nested = source && names[source->index] != kRoleNames[kSourceRole];
  if (layout == Layout::kLong) roles[kValueRole] = finder.find(kValueRole, record, nested);
  roles[kTimeRole] = finder.find(kTimeRole, record, nested);
  roles[kSeqRole] = finder.find(kSeqRole, record, nested);

  auto& time = roles[kTimeRole];
  if (layout == Layout::kWide && (!time || time->index == 0) && finder.given(kTimeRole).empty() &&
      !names.empty() && parse_calendar_time(record.fields[0].text)) {
    const bool then_time_of_day = record.fields[0].text.find(':') == std::string_view::npos &&
                                  names.size() > 1 && record.fields[1].text.find(':') <= 2;
    time = FieldRoles::Match{then_time_of_day ? 1U : 0U};
  }
  for (const auto& match : roles) {
    if (match && !match->tentative) needed = std::max(needed, match->index + 1);
  }
}

void RecordPlan::find_date(const Record& record) {
  const auto time = roles[kTimeRole];
  if (!time) return;
  const std::string time_name = fold_name(leaf_name(names[time->index]));
  time_may_be_day_number = time_name.starts_with("date");
  // "Start Time" goes with "Start Date", and "Time (UTC)" with "Date (UTC)".
  std::string twin = fold_name(names[time->index]);
  if (const std::size_t at = twin.rfind("time"); at != std::string::npos)
    twin.replace(at, 4, "date");
  const auto find_named = [&](auto is_wanted) {
    for (std::size_t i = 0; i < names.size() && !date; ++i) {
      if (i != time->index && is_wanted(fold_name(names[i]))) date = i;
    }
  };
  find_named([&](const std::string& name) { return name == twin; });
  find_named(
      [](const std::string& name) { return name.substr(0, name.find_first_of("([")) == "date"; });
  // In any language, a table has the day just before the time of day.
  if (!date && record.from_table && time->index > 0 && !role_of(time->index - 1) &&
      record.fields[time->index].text.find(':') <= 2) {
    const std::string_view before = record.fields[time->index - 1].text;
    if (before.find(':') > 2 && parse_calendar_time(before)) date = time->index - 1;
  }
}

void RecordPlan::find_time_of_day(const Record& record) {
  auto& time = roles[kTimeRole];
  if (!time || !is_date_alone(record.fields[time->index].text)) return;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (role_of(i) || !is_time_of_day(record.fields[i].text)) continue;
    if (names_a_moment(names[i])) {
      date = std::exchange(time->index, i);
      date_stands_alone = true;
      time_may_be_day_number = false;
      unused_time_of_day.reset();
      return;
    }
    if (!unused_time_of_day) unused_time_of_day = i;
  }
}

std::optional<Role> RecordPlan::role_of(std::size_t index) const {
  for (const Role role : kRoles) {
    if (const auto& match = roles.at(role); match && match->index == index) return role;
  }
  return std::nullopt;
}

void RecordPlan::sort_fields(const Record& record, const FieldRoles& finder, Layout layout) {
  std::unordered_map<std::string_view, std::size_t> last;
  for (std::size_t i = 0; i < names.size(); ++i) last[record.fields[i].name] = i;

  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i];
    if (last[name] != i || (name.empty() && record.from_table)) continue;
    const std::string folded = fold_name(name);
    const auto role = role_of(i);
    if (folded == "topic" && !last.contains("topic")) {
      attributes.push_back({i, "topic"});
      last["topic"] = names.size();
    } else if (layout == Layout::kWide && !role && date != i && name != "topic") {
      if (i + inherited < names.size()) sources.push_back(i);
    } else if (std::ranges::count(kRoleNames, name) == 0 &&
               !(role && finder.given(*role).empty() && folded == kRoleNames.at(*role))) {
      attributes.push_back({i, name});
    }
  }
}

}  // namespace ldv::format
