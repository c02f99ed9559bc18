// The records of a catalogue as columns, whatever its format and however it nests them.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "camera/catalog/page.h"
#include "core/value.h"
#include "format/document.h"

namespace ldv::camera {

struct Cell {
  enum class Type { kText, kNumber, kBoolean };

  std::string text;              // As written. Empty if there is no value.
  std::optional<double> number;  // Also of text that spells one.
  Type type = Type::kText;
  bool shared = false;  // With the row before it, which the same record encloses.

  bool empty() const { return text.empty(); }
  Value value() const;
};

struct Column {
  std::string name;
  std::vector<Cell> cells;
  bool inherited = true;  // Only from what encloses the records, as a station does its views.

  std::size_t filled() const;
  // The number of different values.
  std::size_t distinct() const;
};

class Table {
 public:
  // CSV, M3U or a tree. `weigh` marks the fields that the wanted records have. Throws an error
  // whose message continues a sentence that names the file.
  static Table of(Page page, const format::Weigh& weigh);

  // `borrowed` says that the record's text lies in a tree that outlives the reading.
  void add(const format::Record& record, bool borrowed = false);

  std::size_t rows() const { return lines_.size(); }
  const std::deque<Column>& columns() const { return columns_; }
  bool is_csv() const { return is_csv_; }
  // Whether the document says that its geometry is in Web Mercator, as ArcGIS does.
  bool is_mercator() const { return is_mercator_; }
  // By its whole name or its last part, exactly or else in any letter case. Null if there is none.
  const Column* find(std::string_view name) const;
  // The same, but only by its whole name.
  const Column* find_whole(std::string_view name) const;
  // For messages: "a, b, c", and "line 7" or "record 6".
  std::string names() const;
  std::string place(std::size_t row) const;
  // Rows that could not be read, as "line 7 has ...".
  const std::vector<std::string>& bad_rows() const { return bad_rows_; }

 private:
  void read_csv(std::string_view text);
  void read_playlist(std::string_view text);
  void read_tree(format::Node root, const format::Weigh& weigh);
  void add_unnamed(format::Record record, std::string_view format::Field::*text);
  std::optional<std::size_t> index_of(std::string_view name);
  void shorten_names();

  std::deque<Column> columns_;
  std::unordered_map<std::string, std::size_t> indexes_;
  std::vector<const char*> last_texts_;  // By column.
  std::vector<std::uint64_t> lines_;
  std::vector<std::string> bad_rows_;
  bool is_csv_ = false;
  bool is_mercator_ = false;
};

}  // namespace ldv::camera
