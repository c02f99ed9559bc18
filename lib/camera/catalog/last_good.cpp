#include "camera/catalog/last_good.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/archive.h"
#include "core/text.h"
#include "format/gzip.h"

namespace ldv::camera {
namespace {

constexpr ArchiveFormat kLastGoodFormat = {"LDVCAMERAS", 1, "a list of cameras", true};
constexpr const char* kLineEnds = "\r\n";

std::string key_of(const std::string& location, const CatalogOptions& options) {
  return absl::StrJoin({location, options.encoding, options.url_template, options.where,
                        options.trusted_hosts, options.id_field, options.url_field,
                        options.name_field, options.lat_field, options.lon_field},
                       "\n") +
         (options.in_service_only ? "\nin service" : "");
}

// In UTF-16, a zero may follow.
bool ends_a_line(std::string_view text) {
  if (text.ends_with('\0')) text.remove_suffix(1);
  return text.ends_with('\n') || text.ends_with('\r');
}

void put_value(ArchiveWriter& archive, const Value& value) {
  archive.put(static_cast<std::uint8_t>(value.index()));
  archive.put_bytes(to_text(value));
}

Value get_value(ArchiveReader& archive) {
  const auto type = archive.get<std::uint8_t>();
  const std::string_view text = archive.get_bytes();
  if (type == Value(text).index()) return text;
  if (type == Value(true).index()) return text == "true";
  const auto number = parse_number(text);
  return number ? Value(*number) : Value();
}

void put_entry(ArchiveWriter& archive, const Entry& entry) {
  const Camera& camera = *entry.camera;
  for (const std::string& text : {camera.id, camera.zones, camera.mask, entry.location,
                                  entry.login.user, entry.login.password}) {
    archive.put_bytes(text);
  }
  for (const auto& level : {camera.clear_at, camera.jam_at}) {
    archive.put_bytes(level ? to_text(*level) : "");
  }
  archive.put(entry.interval);
  archive.put(static_cast<std::uint8_t>(entry.reach));
  archive.put(static_cast<std::uint8_t>(entry.trusted));
  for (const auto& [name, value] : camera.attributes.view()) {
    archive.put(std::uint8_t{1});
    archive.put_bytes(name);
    put_value(archive, value);
  }
  archive.put(std::uint8_t{0});
}

Entry get_entry(ArchiveReader& archive) {
  Entry entry;
  Camera camera;
  for (std::string* text : {&camera.id, &camera.zones, &camera.mask, &entry.location,
                            &entry.login.user, &entry.login.password}) {
    *text = archive.get_bytes();
  }
  for (auto* level : {&camera.clear_at, &camera.jam_at}) *level = parse_number(archive.get_bytes());
  entry.interval = archive.get<Time>(0, kMaxTime);
  entry.reach = static_cast<http::Reach>(
      archive.get<std::uint8_t>(0, static_cast<std::uint8_t>(http::Reach::kMachine)));
  entry.trusted = archive.get<std::uint8_t>() != 0;
  AttributesBuilder attributes;
  while (archive.get<std::uint8_t>() != 0) {
    const std::string_view name = archive.get_bytes();
    attributes.add(name, get_value(archive));
  }
  camera.attributes = attributes.build();
  entry.camera = std::make_shared<const Camera>(std::move(camera));
  return entry;
}

}  // namespace

// JSON, XML and gzip that are cut do not parse, but a table does. Many a whole one lacks its last
// line end, so it takes two of three signs: the old version had one, the last line is only the
// start of an old line, and the camera that came last is missing.
bool LastGood::shows_cut(std::string_view new_text, const std::vector<Entry>& chosen) const {
  if (entries.empty() || new_text.empty() || ends_a_line(new_text) || format::is_gzip(new_text) ||
      std::string_view("}]>").find(new_text.back()) != kNowhere) {
    return false;
  }
  const std::string_view last = new_text.substr(new_text.find_last_of(kLineEnds) + 1);
  bool starts_an_old_line = false;
  for (const std::string& line : list_items(text, kLineEnds)) {
    if (line == trim(last)) return false;
    starts_an_old_line |= line.starts_with(trim(last));
  }
  const bool lacks_the_last = std::ranges::none_of(
      chosen, [&](const Entry& entry) { return entry.camera->id == entries.back().camera->id; });
  return std::ranges::count(std::array{ends_a_line(text), starts_an_old_line, lacks_the_last},
                            true) >= 2;
}

std::string save_last_good(const LastGood& list, const std::string& location,
                           const CatalogOptions& options) {
  ArchiveWriter archive(kLastGoodFormat);
  archive.put_bytes(key_of(location, options));
  archive.put_bytes(list.text);
  archive.put(static_cast<std::uint32_t>(list.entries.size()));
  for (const Entry& entry : list.entries) put_entry(archive, entry);
  return std::move(archive).finish();
}

std::optional<LastGood> load_last_good(std::string_view bytes, const std::string& location,
                                       const CatalogOptions& options) {
  ArchiveReader archive(bytes, kLastGoodFormat);
  if (archive.get_bytes() != key_of(location, options)) return std::nullopt;
  LastGood list{std::string(archive.get_bytes())};
  for (auto left = archive.get<std::uint32_t>(); left > 0; --left) {
    list.entries.push_back(get_entry(archive));
  }
  return list;
}

}  // namespace ldv::camera
