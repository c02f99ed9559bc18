#include "format/field_roles.h"

#include <algorithm>
#include <tuple>
#include <vector>

namespace ldv::format {
namespace {

struct UsualNames {
  std::vector<std::string_view> names;  // Folded, best first.
  std::string_view first_tentative;
};

const UsualNames& usual_names(Role role) {
  static const std::array<UsualNames, kRoleNames.size()> usual = {{
      {{"source",      "sourceid",   "sensorid",   "sensor",       "stationid",  "station",
        "deviceid",    "device",     "cameraid",   "camera",       "detectorid", "detector",
        "siteid",      "site",       "id",         "entityid",     "sourcename", "sensorname",
        "stationname", "devicename", "cameraname", "detectorname", "sitename"}},
      {{"value", "val", "reading"}},
      {{"time",
        "timestamp",
        "datetime",
        "date/time",
        "date&time",
        "dateandtime",
        "ts",
        "unixtime",
        "epoch",
        "date",
        "observedat",
        "measuredat",
        "recordedat",
        "pubdate",
        "published",
        "updated",
        "updatedat",
        "lastupdated",
        "lastchanged",
        "createdat",
        "measurementorcalculationtime",
        "measurementtimedefault",
        "measurementtime",
        "observationtime",
        "publicationtime"},
       "ts"},
      {{"seq", "seqno", "seqnum", "sequencenumber", "sequence"}, "seqno"},
  }};
  return usual.at(role);
}

std::size_t position_of(std::string_view name, const UsualNames& usual) {
  return std::ranges::find(usual.names, name) - usual.names.begin();
}

// "Time (UTC)" and "@timestamp" are usual names too.
std::string bare_name(std::string_view name) {
  if (name.starts_with('@') || name.starts_with('#')) name.remove_prefix(1);
  // DATEX II version 3 wraps each time.
  if (name.ends_with(".timeValue")) name = name.substr(0, name.rfind('.'));
  return fold_name(name.substr(0, name.find_first_of("([")));
}

}  // namespace

FieldRoles::FieldRoles(const ParseOptions& options)
    : given_{options.source_field, options.value_field, options.time_field, options.seq_field} {}

// 0 for the very name.
std::optional<std::size_t> FieldRoles::rank(Role role, std::string_view name) const {
  if (!given(role).empty()) {
    if (name == given(role)) return 0;
    const std::string wanted = fold_name(given(role));
    if (fold_name(name) == wanted) return 1;
    return bare_name(name) == wanted ? std::optional(2) : std::nullopt;
  }
  if (name == kRoleNames.at(role)) return 0;
  const UsualNames& usual = usual_names(role);
  const std::size_t position = position_of(bare_name(name), usual);
  return position < usual.names.size() ? std::optional(position + 1) : std::nullopt;
}

std::optional<FieldRoles::Match> FieldRoles::find(Role role, const Record& record,
                                                  bool nested) const {
  std::optional<std::tuple<bool, bool, std::size_t>> best;
  Match match;
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const std::string_view name = record.fields[i].name;
    auto found = rank(role, name);
    const bool by_leaf = !found;
    if (by_leaf && (nested || !given(role).empty())) found = rank(role, leaf_name(name));
    if (!found) continue;
    const std::tuple demerit(i + record.inherited >= record.fields.size(), by_leaf, *found);
    // Of two fields with one name the later counts, as is usual in JSON.
    if (best && *best <= demerit && name != record.fields[match.index].name) continue;
    best = demerit;
    const UsualNames& usual = usual_names(role);
    match = {
        i, given(role).empty() && (by_leaf || *found > position_of(usual.first_tentative, usual))};
  }
  if (best) return match;
  const std::size_t number = column_number(role);
  if (!record.from_table || number == 0 || number > record.fields.size()) return std::nullopt;
  return Match{number - 1};
}

std::size_t FieldRoles::column_number(Role role) const {
  const auto number = read_decimal(given(role));
  return number && number->decimals == 0 && number->digits > 0 ? number->digits : 0;
}

bool FieldRoles::suits(Role role, std::string_view name) const {
  return rank(role, name).has_value();
}

unsigned FieldRoles::weigh(std::string_view name) const {
  constexpr std::array<unsigned, kRoleNames.size()> kWeights = {1, 8, 2, 1};
  for (const Role role : {kValueRole, kTimeRole, kSourceRole, kSeqRole}) {
    if (suits(role, name) || (!name.empty() && leaf_name(given(role)) == name)) {
      return kWeights.at(role);
    }
  }
  return 0;
}

}  // namespace ldv::format
