#include "vision/evaluation/labels.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "camera/catalog/table.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "format/record.h"

namespace ldv::vision {
namespace {

using camera::Column;
using camera::Entry;
using camera::Table;

[[noreturn]] void refuse_labels(const std::string& why) { throw Error(Error::Kind::kInput, why); }

std::optional<std::size_t> level_called(const std::string& word) {
  if (is_any(word, {"low", "clear", "free"})) return 0;
  if (is_any(word, {"medium", "busy", "slow"})) return 1;
  if (is_any(word, {"high", "jam"})) return 2;
  return std::nullopt;
}

// "label", or else one such as "model_label".
const Column* find_label_column(const Table& table) {
  if (const Column* exact = table.find("label")) return exact;
  const auto found = std::ranges::find_if(
      table.columns(), [](const Column& column) { return lower(column.name).ends_with("label"); });
  return found == table.columns().end() ? nullptr : &*found;
}

std::string text_at(const Column* column, std::size_t row) {
  return column == nullptr ? "" : std::string(trim(column->cells[row].text));
}

// Throws an error that continues the name of the row.
Label locate_label(const std::string& id, std::string file, const std::vector<Entry>& entries) {
  file.erase(0, file.find_last_of("/\\") + 1);
  const auto entry = std::ranges::find_if(entries, [&](const Entry& one) {
    return id.empty() ? std::filesystem::path(one.location).filename() == file
                      : one.camera->id == id;
  });
  if (entry == entries.end()) {
    refuse_labels("names " + format::excerpt(id.empty() ? file : id) +
                  ", which is not a camera of the catalogue. `ldv cameras list` gives their ids.");
  }
  if (!entry->is_local()) {
    refuse_labels("names the camera " + format::excerpt(entry->camera->id) +
                  ", which is live. Record it with record-dir, and give that folder.");
  }
  const std::filesystem::path location = entry->location;
  std::error_code ignored;
  const bool is_series = std::filesystem::is_directory(location, ignored);
  if (!is_series && file.empty()) file = location.filename();
  if (is_series ? !std::filesystem::is_regular_file(location / file, ignored)
                : location.filename() != file) {
    refuse_labels("names the file " + format::excerpt(file) + ", which is not in \"" +
                  entry->location + "\".");
  }
  return {static_cast<std::size_t>(entry - entries.begin()), file};
}

Labels labels_of(const Table& table, const std::vector<Entry>& entries) {
  const Column* cameras = table.find("camera");
  const Column* files = table.find("file");
  const Column* words = find_label_column(table);
  if (words == nullptr || (cameras == nullptr && files == nullptr)) {
    refuse_labels("needs the columns camera, file and label. It has " + table.names() + ".");
  }
  if (!table.bad_rows().empty()) refuse_labels("cannot be read: " + table.bad_rows().front());
  Labels labels;
  std::map<std::string, int> unknown;
  std::map<std::pair<std::size_t, std::string>, std::size_t> levels;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string word = lower(text_at(words, row));
    const auto level = level_called(word);
    if (!level) {
      if (!word.empty()) ++unknown[format::excerpt(word)];
      continue;
    }
    try {
      Label label = locate_label(text_at(cameras, row), text_at(files, row), entries);
      label.level = *level;
      const auto [earlier, is_new] = levels.emplace(std::pair(label.camera, label.file), *level);
      if (earlier->second != *level) refuse_labels("gives a file a second, different label.");
      if (is_new) labels.rows.push_back(std::move(label));
    } catch (const Error& error) {
      refuse_labels("in " + table.place(row) + " " + error.what());
    }
  }
  const std::string known = "The labels are low, medium and high, or clear, busy and jam.";
  if (labels.rows.empty()) refuse_labels("has no row with a known label. " + known);
  if (!unknown.empty()) {
    labels.warnings.push_back("rows with other labels are left out (" +
                              absl::StrJoin(unknown, ", ", absl::PairFormatter(": ")) + "). " +
                              known);
  }
  return labels;
}

}  // namespace

Labels read_labels(const std::string& path, const std::vector<Entry>& entries,
                   const std::string& encoding) {
  const std::string bytes = read_input(path, "the labels file");
  const auto weigh = [](const format::Field& field, std::string_view /*within*/) {
    return lower(field.name).ends_with("label") ? 1U : 0U;
  };
  try {
    return labels_of(Table::of(camera::Page::read(bytes, encoding), weigh), entries);
  } catch (const Error& error) {
    throw Error(error.kind(), "the labels file \"" + path + "\" " + error.what());
  }
}

}  // namespace ldv::vision
