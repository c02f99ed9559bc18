#include "camera/catalog/service.h"

#include "camera/words.h"
#include "core/text.h"
#include "format/record.h"

namespace ldv::camera {
namespace {

bool says_in_service(std::string_view word) {
  return is_any(word, {"active", "enabled", "available", "online", "inservice", "incollection",
                       "operational", "working"});
}

bool says_out_of_service(std::string_view word) {
  return is_any(word,
                {"inactive", "disabled", "unavailable", "offline", "outofservice", "outoforder",
                 "blocked", "turnedoff", "decommissioned", "undermaintenance"}) ||
         word.starts_with("removed");
}

// `name` is as plain_name() gives it, and `value` as fold_name() does.
bool marks_out_of_service(std::string_view name, std::string_view value) {
  if (name.starts_with("is")) name.remove_prefix(2);
  if (says_in_service(name)) return is_any(value, {"false", "no", "n", "0"});
  if (says_out_of_service(name)) return is_any(value, {"true", "yes", "y", "1"});
  // A camera whose video is off may still have its still.
  return (name.ends_with("status") || name == "state") && says_out_of_service(value) &&
         !contains_any(name, {"video", "stream"});
}

}  // namespace

std::vector<bool> find_out_of_service(const Table& table) {
  std::vector<bool> rows(table.rows());
  for (const Column& column : table.columns()) {
    const std::string name = plain_name(column.name);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string value = format::fold_name(column.cells[row].text.substr(0, 32));
      if (marks_out_of_service(name, value)) rows[row] = true;
    }
  }
  return rows;
}

}  // namespace ldv::camera
