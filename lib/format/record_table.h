// JSON objects as a table for people.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ldv::format {

class RecordTable {
 public:
  void add(std::string_view json_object);
  // It is time to take() a table, so that an endless answer needs no endless memory.
  bool full() const { return rows_.size() >= 1000; }
  // The lines, with a heading, or nothing if there is no row. It is empty afterwards.
  std::string take();

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace ldv::format
