#include "camera/catalog/tuning.h"

#include "camera/catalog/addresses.h"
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

// {"version": 1, "cameras": {"ID": {...}}}, the inner map alone, or a list of objects with `id`.
Table table_of_json(const Node& root) {
  const Node* version = root.child("version");
  if (version != nullptr && version->children.empty() && version->text != "1") {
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

Overrides overrides_of(const Table& table, const std::string& path) {
  if (!table.bad_rows().empty())
    throw Error(Error::Kind::kInput, "is damaged: " + table.bad_rows()[0]);
  const Column* ids = table.find_whole("id");
  if (ids == nullptr && table.rows() > 0) throw Error(Error::Kind::kInput, "has no column id");
  Overrides overrides;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string& id = ids->cells[row].text;
    try {
      for (const Column& column : table.columns()) {
        if (&column != ids) overrides[id].set(column.name, column.cells[row], path);
      }
    } catch (const Error& error) {
      throw Error(error.kind(), "names the camera \"" + id + "\" and " + error.what());
    }
  }
  return overrides;
}

}  // namespace

void Tuning::set(std::string_view setting, const Cell& cell, const std::string& base) {
  if (cell.empty()) return;
  const std::string key = format::fold_name(setting);
  if (key == "enabled") {
    enabled = flag_of(setting, cell);
  } else if (key == "name") {
    name = cell.text;
  } else if (key == "zones") {
    zones = cell.text;
  } else if (key == "mask") {
    mask = locate(cell.text, base);
  } else if (key == "clearat") {
    clear_at = fraction_of(setting, cell);
  } else if (key == "jamat") {
    jam_at = fraction_of(setting, cell);
  } else if (key == "muteuntil") {
    mute_until = format::TimeReader("UTC").read(cell.text);
    if (!mute_until) refuse(setting, cell, "a time such as 2026-01-31T18:00Z");
  } else {
    throw Error(
        Error::Kind::kInput,
        "has " + format::excerpt(setting) +
            ", which is none of enabled, name, zones, mask, mute-until, clear-at and jam-at");
  }
  if (clear_at && jam_at && *clear_at >= *jam_at) {
    throw Error(Error::Kind::kInput, "has a clear-at that is not below its jam-at");
  }
}

void Tuning::apply(Camera& camera) const {
  if (!zones.empty()) camera.zones = zones;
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

Overrides read_overrides(std::string_view bytes, const std::string& path) {
  try {
    const std::string decoded = format::decode_document(bytes);
    const std::string_view text = trim(decoded);
    if (text.empty()) return {};
    const bool is_json = text.starts_with('{') || text.starts_with('[');
    const auto weigh = [](const format::Field& field) { return field.name == "id" ? 1U : 0U; };
    return overrides_of(is_json ? table_of_json(format::read_json(text)) : Table::read(text, weigh),
                        path);
  } catch (const Error& error) {
    throw Error(error.kind(), "the overrides file \"" + path + "\" " + error.what());
  }
}

}  // namespace ldv::camera
