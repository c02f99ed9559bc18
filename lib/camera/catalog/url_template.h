// A URL with {field} where a record's value goes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "camera/catalog/table.h"

namespace ldv::camera {

class UrlTemplate {
 public:
  // Throws if it names no field.
  explicit UrlTemplate(std::string_view text);

  const std::vector<std::string>& fields() const { return fields_; }
  // `columns` are those of fields(). Empty if a value is missing.
  std::string fill(const std::vector<const Column*>& columns, std::size_t row) const;

 private:
  std::vector<std::string> texts_;  // One more than the fields.
  std::vector<std::string> fields_;
};

}  // namespace ldv::camera
