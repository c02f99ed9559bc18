#include "server/overrides_file.h"

#include <array>
#include <filesystem>
#include <set>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "format/csv/csv_row.h"
#include "format/json/json_document.h"
#include "format/json/json_text.h"
#include "format/json/json_writer.h"
#include "format/limits.h"
#include "format/text_decoder.h"
#include "http/exchange.h"
#include "vision/image/zones.h"

namespace ldv::server {
namespace {

namespace fs = std::filesystem;
using camera::Overrides;
using camera::Tuning;

constexpr std::size_t kMaxFileBytes = 8 << 20;
constexpr std::array<std::string_view, 8> kSettings = {
    "enabled", "name", "zones", "mask", "clear-at", "jam-at", "mute-until", "distances"};

struct Content {
  Overrides overrides;
  bool is_csv = false;
};

Content read(const std::string& path) {
  Content content{.is_csv = path.ends_with(".csv")};
  if (file_version(path) == 0) return content;
  try {
    const std::string bytes = read_input(path, "the overrides file", format::kMaxDocumentBytes);
    content.overrides = camera::read_overrides(bytes, path);
    const std::string decoded = format::decode_text(bytes);
    const std::string_view text = trim(decoded);
    if (!text.empty()) content.is_csv = !text.starts_with('{') && !text.starts_with('[');
    return content;
  } catch (const Error& error) {
    throw http::Refusal(http::kConflict, std::string(error.what()) + ". Mend or remove it.");
  }
}

// A mask's path as the file has it: from the file's folder, if it lies there.
std::string shown_mask(const std::string& mask, const std::string& path) {
  if (mask.empty()) return {};
  const fs::path relative = fs::absolute(mask).lexically_normal().lexically_relative(
      fs::absolute(path).parent_path().lexically_normal());
  return fs::path(mask).is_absolute() && *relative.begin() == ".." ? mask : relative.string();
}

// Calls `visit(name, value)` for each of kSettings, with null for one that is not set.
template <typename Visit>
void for_each_setting(const Tuning& tuning, const std::string& path, Visit visit) {
  const auto text = [](std::string_view value) { return value.empty() ? Value() : Value(value); };
  const auto maybe = [](const auto& value) { return value ? Value(*value) : Value(); };
  const std::string mask = shown_mask(tuning.mask, path);
  const std::array values = {maybe(tuning.enabled),
                             text(tuning.name),
                             text(tuning.zones),
                             text(mask),
                             maybe(tuning.clear_at),
                             maybe(tuning.jam_at),
                             tuning.mute_until ? Value(to_seconds(*tuning.mute_until)) : Value(),
                             text(tuning.distances)};
  for (std::size_t i = 0; i < values.size(); ++i) visit(kSettings.at(i), values.at(i));
}

std::string as_json(const Tuning& tuning, const std::string& path) {
  format::Json json = format::Json::object();
  for_each_setting(tuning, path, [&](std::string_view name, const Value& value) {
    if (value != Value()) json.add(name, value);
  });
  return json.text();
}

std::string as_json(const Overrides& overrides, const std::string& path) {
  std::string out = R"({"version":1,"cameras":{)";
  for (const auto& [id, tuning] : overrides) {
    out += out.back() == '{' ? "\n  " : ",\n  ";
    format::append_json_string(out, id);
    out += ':' + as_json(tuning, path);
  }
  return out + "\n}}\n";
}

std::string as_csv(const Overrides& overrides, const std::string& path) {
  std::string out = "id";
  for (const std::string_view name : kSettings) out.append(",").append(name);
  std::set<std::string> remarks;
  for (const auto& [id, tuning] : overrides) {
    for (const auto& [column, text] : tuning.remarks) remarks.insert(column);
  }
  for (const std::string& column : remarks) format::append_csv_text(out += ',', column, false);
  for (const auto& [id, tuning] : overrides) {
    out += '\n';
    format::append_csv_text(out, id, false);
    for_each_setting(tuning, path, [&](std::string_view, const Value& value) {
      out += ',';
      if (value != Value()) format::append_csv_text(out, to_text(value), false);
    });
    for (const std::string& column : remarks) {
      out += ',';
      if (tuning.remarks.contains(column))
        format::append_csv_text(out, tuning.remarks.at(column), false);
    }
  }
  return out + '\n';
}

Tuning tuning_of(std::string_view json, const std::string& path) {
  try {
    if (!trim(json).starts_with('{')) http::refuse("the body must be a JSON object.");
    Tuning tuning;
    for (const format::Node& member : format::read_json(json).children) {
      if (member.listed || !member.children.empty()) {
        http::refuse(format::excerpt(member.name) +
                     " must be text, a number, true, false or null.");
      }
      tuning.set(member.name, {member.text, parse_number(member.text)}, path);
    }
    return tuning;
  } catch (const Error& error) {
    http::refuse(std::string("the body ") + error.what() + '.');
  }
}

void check_marking(const Tuning& tuning, const Tuning& old, const std::string& path) {
  try {
    // Distances without zones are of the catalogue's, which the sensor checks.
    if (!tuning.zones.empty()) vision::parse_zones(tuning.zones, tuning.distances);
    if (tuning.mask.empty() || shown_mask(tuning.mask, path) == shown_mask(old.mask, path)) return;
    // Or a client could have any file on this machine opened.
    const fs::path mask = shown_mask(tuning.mask, path);
    if (mask.is_absolute() || *mask.begin() == "..") {
      http::refuse("mask must name a file in the folder of the overrides file.");
    }
    vision::load_mask(tuning.mask);
  } catch (const Error& error) {
    http::refuse(error.what());
  }
}

// Half of a scale may come from the catalogue.
void check_scale(const Tuning& tuning, const Tuning& old, const camera::Listed* listed) {
  if (tuning.clear_at == old.clear_at && tuning.jam_at == old.jam_at) return;
  camera::Camera camera = listed != nullptr ? *listed->camera : camera::Camera();
  tuning.apply(camera);
  if (const std::string fault = camera::scale_fault(camera); !fault.empty()) http::refuse(fault);
}

void save(const std::string& path, const std::string& text) {
  if (text.size() > kMaxFileBytes) {
    throw http::Refusal(http::kConflict, "the overrides file has reached its limit of " +
                                             in_mebibytes(kMaxFileBytes) + '.');
  }
  try {
    const fs::path target = fs::weakly_canonical(fs::absolute(path));  // A link stays one.
    fs::create_directories(target.parent_path());
    replace_file(target, text, Sync::kYes);
  } catch (const std::exception& error) {
    throw http::Refusal(http::kInternalError, error.what());
  }
}

}  // namespace

Overrides OverridesFile::load() const { return read(path_).overrides; }

std::string OverridesFile::json_of(const Tuning& tuning) const { return as_json(tuning, path_); }

std::string OverridesFile::all() const { return as_json(load(), path_); }

std::string OverridesFile::of(const std::string& camera) const {
  return json_of(load()[camera]) + '\n';
}

std::string OverridesFile::replace(const std::string& camera, std::string_view json,
                                   const camera::Listed* listed) const {
  Tuning tuning = tuning_of(json, path_);
  if (path_.empty()) {
    throw http::Refusal(http::kConflict,
                        "there is no file to save changes in. Set overrides to the same file on "
                        "ldvserversink and on ldvcamsrc.");
  }
  auto [overrides, is_csv] = read(path_);
  check_marking(tuning, overrides[camera], path_);
  check_scale(tuning, overrides[camera], listed);
  const std::string saved = as_json(tuning, path_);
  tuning.remarks = overrides[camera].remarks;
  overrides[camera] = tuning;
  if (saved == "{}" && tuning.remarks.empty()) overrides.erase(camera);

  const std::string text = is_csv ? as_csv(overrides, path_) : as_json(overrides, path_);
  // One entry that ldvcamsrc cannot read would cost the user all the others.
  if (saved != "{}" && !camera::read_overrides(text, path_).contains(camera)) {
    http::refuse(format::excerpt(camera) + " cannot be the id of a camera.");
  }
  save(path_, text);
  return saved + '\n';
}

}  // namespace ldv::server
