// A JSON or XML document as a tree, and the flat records in it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "format/record.h"

namespace ldv::format {

// An XML attribute is a child like any other. A node may have both text and children.
struct Node {
  std::string name;  // Empty in a JSON array.
  std::string text;
  std::vector<Node> children;
  Field::Kind kind = Field::Kind::kMissing;  // Of the text; missing if there is none.
  bool listed = false;                       // It is one of a list.
  std::uint32_t position = 0;                // In that list.
  std::uint32_t line = 0;

  const Node* child(std::string_view child_name) const;
};

// The fields under a node, with dotted names: `location.lat`, `coordinates.0`. Of repeated XML
// elements the first has the plain name, and the next `category.1`. They borrow from the tree.
class FlatFields {
 public:
  // Throws if a name is too long.
  void add(const Node& node, bool with_lists = true);
  void add(const Field& field) { fields_.push_back(field); }
  void add_renamed(std::string name, Field field);
  void clear();

  const std::vector<Field>& fields() const { return fields_; }

 private:
  void add_children(const Node& node, std::string& path, bool with_lists);

  std::vector<Field> fields_;
  std::deque<std::string> names_;
};

// How strongly a field marks the thing that the caller is looking for; 0 for most. It is given
// the field's own name, without the dotted path, and the name of the object or list that it is in.
using Weigh = std::function<unsigned(const Field&, std::string_view within)>;

// Finds the repeated record: the list, at any depth, whose members' fields weigh most (if none
// weighs anything, the one with most fields), together with lists like it. A record's own fields
// are followed by those of what encloses it; if the name is taken, as `parent.NAME`. Members of a
// map of records have their name in the field `key`.
void find_records(const Node& root, const Weigh& weigh, const OnRecord& on_record);

}  // namespace ldv::format
