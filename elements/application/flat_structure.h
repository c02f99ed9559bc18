// A GstStructure as a flat record, with the dotted names that nested JSON gets.
#pragma once

#include <gst/gst.h>

#include <deque>
#include <string>
#include <vector>

#include "format/record.h"

namespace ldv::gst {

// The items of arrays and lists are `name.0` and so on, and the fields of an inner structure
// `name.field`. A number that is not finite is null. What has no form as a number or as text, such
// as a buffer, is left out.
class FlatStructure {
 public:
  explicit FlatStructure(const GstStructure* structure) { add_fields("", structure); }
  FlatStructure(const FlatStructure&) = delete;
  FlatStructure& operator=(const FlatStructure&) = delete;
  ~FlatStructure() = default;

  format::Record record() const { return {fields_}; }

 private:
  using Kind = format::Field::Kind;

  void add_fields(const std::string& prefix, const GstStructure* structure);
  void add_value(const std::string& name, const GValue* value);
  void add_scalar(const std::string& name, const GValue* value);
  void add_number(const std::string& name, double number);
  void add_text(const std::string& name, const char* text);
  void add(const std::string& name, std::string text, Kind kind);

  std::deque<std::string> texts_;  // What the fields point to.
  std::vector<format::Field> fields_;
};

}  // namespace ldv::gst
