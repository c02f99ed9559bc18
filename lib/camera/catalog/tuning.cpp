#include "camera/catalog/tuning.h"

#include "camera/catalog/addresses.h"
#include "camera/pattern.h"
#include "core/error.h"
#include "core/text.h"
#include "format/json/json_document.h"
#include "format/time/times.h"
#include "format/xml/xml_document.h"

namespace ldv::camera {
namespace {

using format::Node;

[[noreturn]] void refuse(std::string_view setting, const Cell& cell, const char* wanted) {
  throw Error(Error::Kind::kInput, "has " + std::string(setting) + ' ' +
                                       format::excerpt(cell.text) + ", which is not " + wanted);
}

bool flag_of(std::string_view setting, const Cell& cell) {
  const std::string text = lower(cell.text);
  if (is_any(text, {"true", "yes", "on", "1"})) return true;
  if (!is_any(text, {"false", "no", "off", "0"})) refuse(setting, cell, "true or false");
  return false;
}

double fraction_of(std::string_view setting, const Cell& cell) {
  if (cell.number && *cell.number >= 0 && *cell.number <= 1) return *cell.number;
  refuse(setting, cell, "a number from 0 to 1");
}

// No mute ends on the first day of 1970, so a number of that size is a spreadsheet's for a day.
format::WrittenTime time_of(const Cell& cell) {
  format::TimeReader times("UTC");
  if (cell.number && format::may_be_day_number(*cell.number)) {
    return format::WrittenTime::certain(times.from_day_number(*cell.number));
  }
  return times.read_both_ways(cell.text);
}

bool is_setting(std::string_view name) {
  return is_any(format::fold_name(name),
                {"enabled", "name", "zones", "distances", "mask", "muteuntil", "clearat", "jamat"});
}

std::string unknown(std::string_view setting) {
  return format::excerpt(setting) +
         ", which is none of enabled, name, zones, distances, mask, mute-until, clear-at and "
         "jam-at";
}

// {"version": 1, "cameras": {"ID": {...}}}, the inner map alone, or a list of objects with `id`.
Table table_of_json(const Node& root) {
  const Node* version = root.child("version");
  if (version != nullptr && version->children.empty() && parse_number(version->text) != 1) {
    throw Error(Error::Kind::kInput, "is of version " + format::excerpt(version->text) + ", not 1");
  }
  Table table;
  for (const Node& camera :
       (root.child("cameras") != nullptr ? *root.child("cameras") : root).children) {
    if (&camera == version && camera.children.empty()) continue;
    format::FlatFields fields;
    if (!camera.listed) fields.add({"id", camera.name, format::Field::Kind::kText});
    fields.add(camera);
    table.add({fields.fields()});
  }
  return table;
}

Overrides overrides_of(const Table& table, const std::string& path, const Warn& warn) {
  if (!table.bad_rows().empty())
    throw Error(Error::Kind::kInput, "is damaged: " + table.bad_rows()[0]);
  const Column* ids = table.find_whole("id");
  if (ids == nullptr && table.rows() > 0) throw Error(Error::Kind::kInput, "has no column id");
  Overrides overrides;
  for (const Column& column : table.columns()) {
    if (&column == ids) continue;
    // People keep notes beside a table.
    const bool is_remark = table.is_csv() && !is_setting(column.name);
    if (is_remark && column.filled() > 0) {
      warn("has the column " + unknown(column.name) + "; it is ignored");
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const Cell& cell = column.cells[row];
      const std::string camera = "names the camera \"" + ids->cells[row].text + "\" and ";
      Tuning& tuning = overrides[ids->cells[row].text];
      if (is_remark) {
        if (!cell.empty()) tuning.remarks[column.name] = cell.text;
        continue;
      }
      try {
        if (const std::string doubt = tuning.set(column.name, cell, path); !doubt.empty()) {
          warn(camera + doubt);
        }
      } catch (const Error& error) {
        throw Error(error.kind(), camera + error.what());
      }
    }
  }
  return overrides;
}

Table table_of_text(std::string_view text) {
  static const Pattern json(R"((?m)^\s*(?:\[\s*)?\{\s*")");
  if (text.starts_with('{') || text.starts_with('[')) return table_of_json(format::read_json(text));
  Table table = Table::of(Page::read(text), [](const format::Field& field, std::string_view) {
    return field.name == "id" ? 1U : 0U;
  });
  if (table.find_whole("id") == nullptr && json.occurs_in(text)) {
    throw Error(Error::Kind::kInput,
                "is not valid JSON: a comment or other text comes before its first bracket");
  }
  return table;
}

}  // namespace

std::string Tuning::set(std::string_view setting, const Cell& cell, const std::string& base) {
  if (cell.empty()) return {};
  const std::string key = format::fold_name(setting);
  if (key == "enabled") {
    enabled = flag_of(setting, cell);
  } else if (key == "name") {
    name = cell.text;
  } else if (key == "zones") {
    zones = cell.text;
  } else if (key == "distances") {
    distances = cell.text;
  } else if (key == "mask") {
    mask = locate(cell.text, base);
  } else if (key == "clearat") {
    clear_at = fraction_of(setting, cell);
  } else if (key == "jamat") {
    jam_at = fraction_of(setting, cell);
  } else if (key == "muteuntil") {
    const format::WrittenTime time = time_of(cell);
    if (!time.valid()) refuse(setting, cell, "a time such as 2026-01-31T18:00Z");
    mute_until = time.month_first != kNoTime ? time.month_first : time.day_first;
    if (time.day_first != kNoTime && time.day_first != mute_until) {
      return "has mute-until " + format::excerpt(cell.text) +
             ", which is taken to have the month first. Write it as in 2026-01-31T18:00Z";
    }
  } else {
    throw Error(Error::Kind::kInput, "has " + unknown(setting));
  }
  if (clear_at && jam_at && *clear_at >= *jam_at) {
    throw Error(Error::Kind::kInput, "has a clear-at that is not below its jam-at");
  }
  return {};
}

void Tuning::apply(Camera& camera) const {
  // Distances are of the zones that they were given with.
  if (!zones.empty()) camera.zones = zones;
  if (!zones.empty() || !distances.empty()) camera.distances = distances;
  if (!mask.empty()) camera.mask = mask;
  if (clear_at) camera.clear_at = clear_at;
  if (jam_at) camera.jam_at = jam_at;
  if (name.empty() && !mute_until) return;
  AttributesBuilder attributes;
  if (!name.empty()) attributes.add("name", name);
  for (const auto& [own_name, value] : camera.attributes.view()) {
    const bool replaced =
        own_name == "name" ? !name.empty() : own_name == "mute-until" && mute_until;
    if (!replaced) attributes.add(own_name, value);
  }
  if (mute_until) attributes.add("mute-until", to_seconds(*mute_until));
  camera.attributes = attributes.build();
}

std::string scale_fault(const Camera& camera) {
  const double clear = camera.clear_at.value_or(0);
  const double jam = camera.jam_at.value_or(1);
  if (clear < jam) return {};
  return "clear-at (" + to_text(clear) + ") must be below jam-at (" + to_text(jam) + ").";
}

Overrides read_overrides(std::string_view bytes, const std::string& path, const Warn& warn) {
  const std::string title = "the overrides file \"" + path + "\" ";
  try {
    const std::string decoded = format::decode_document(bytes);
    if (trim(decoded).empty()) return {};
    return overrides_of(table_of_text(trim(decoded)), path, [&](const std::string& text) {
      if (warn) warn(title + text);
    });
  } catch (const Error& error) {
    throw Error(error.kind(), title + error.what());
  }
}

}  // namespace ldv::camera
