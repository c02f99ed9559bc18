#include "camera/catalog/reshape.h"

#include <algorithm>
#include <utility>

#include "camera/words.h"
#include "core/text.h"

namespace ldv::camera {
namespace {

using format::Field;
using format::Node;
using Names = std::vector<std::string>;

const Node* child_in_any_case(const Node& node, std::string_view name) {
  const auto found =
      std::ranges::find(node.children, name, [](const Node& child) { return lower(child.name); });
  return found == node.children.end() ? nullptr : &*found;
}

bool is_array(const Node& node) { return !node.children.empty() && node.children[0].name.empty(); }

// {"key": "imageUrl", "value": "..."} in a list is a field, not a record.
const Node* name_of_pair(const Node& node) {
  const Node* value = node.listed ? child_in_any_case(node, "value") : nullptr;
  if (value == nullptr || !value->children.empty()) return nullptr;
  const Node* key = child_in_any_case(node, "key");
  const Node* name = key != nullptr ? key : child_in_any_case(node, "name");
  const bool plain = key != nullptr || node.children.size() <= 3;
  return plain && name != nullptr && !name->text.empty() ? name : nullptr;
}

void fold_pairs(Node& node, bool in_record) {
  const bool all_pairs = std::ranges::all_of(node.children, [](const Node& child) {
    return !child.listed || name_of_pair(child) != nullptr;
  });
  for (Node& child : node.children) {
    if (const Node* name = in_record && all_pairs ? name_of_pair(child) : nullptr) {
      const Node& value = *child_in_any_case(child, "value");
      child = Node{.name = name->text, .text = value.text, .kind = value.kind};
    } else {
      fold_pairs(child, in_record || child.listed);
    }
  }
}

// KML, RSS and Atom say what their records are.
bool is_placemark(const Node& node, const Node& parent) {
  return !is_array(node) &&
         (node.name == "Placemark" || (node.name == "item" && parent.name == "channel") ||
          (node.name == "entry" && parent.name == "feed"));
}

// KML's folders only group its placemarks, to any depth.
void gather_placemarks(Node& node, const std::string& folder, Node& list) {
  for (Node& child : node.children) {
    if (is_placemark(child, node)) {
      if (!folder.empty()) child.children.push_back({"folder", folder, {}, Field::Kind::kText});
      // Where a globe's viewer should stand, and how it should draw the pin.
      std::erase_if(child.children, [](const Node& part) {
        return is_any(part.name, {"LookAt", "Camera", "Region", "Style", "StyleMap"}) &&
               !part.children.empty();
      });
      child.listed = true;
      list.children.push_back(std::move(child));
    } else {
      const Node* name = child.name == "Folder" ? child.child("name") : nullptr;
      gather_placemarks(child, name != nullptr ? std::string(name->text) : folder, list);
    }
  }
}

bool is_url(const Node& node) { return contains_any(node.text.substr(0, 12), {"://"}); }

// Of a list of `count` names, or of as many descriptions of columns. Empty for anything else.
Names names_in(const Node& list, std::size_t count) {
  if (!is_array(list) || list.children.size() != count) return {};
  Names names;
  for (const Node& item : list.children) {
    const Node* name = &item;
    for (const char* key : {"id", "name", "fieldName"}) {
      if (item.child(key) != nullptr) name = item.child(key);
    }
    if (name->kind != Field::Kind::kText || name->text.empty() || is_url(*name)) return {};
    names.push_back(name->text);
  }
  return names;
}

Names find_names(const Node& node, std::size_t count) {
  if (is_array(node)) return names_in(node, count);
  for (const Node& child : node.children) {
    if (Names names = find_names(child, count); !names.empty()) return names;
  }
  return {};
}

// Spreadsheets and data portals name the columns once: in the first row, or beside the rows.
void name_cells(Node& rows, const Node& root) {
  const std::size_t count = rows.children[0].children.size();
  Names names = find_names(root, count);
  if (names.empty()) {
    names = names_in(rows.children[0], count);
    if (!names.empty()) rows.children.erase(rows.children.begin());
  }
  for (Node& row : rows.children) {
    for (Node& cell : row.children) {
      const std::size_t column = std::exchange(cell.position, 0);
      cell.name = column < names.size() ? names[column] : "column" + std::to_string(column + 1);
      cell.listed = false;
    }
  }
}

void name_rows(Node& node, const Node& root) {
  if (!is_array(node)) {
    for (Node& child : node.children) name_rows(child, root);
    return;
  }
  const auto has_url = [](const Node& row) { return std::ranges::any_of(row.children, is_url); };
  if (std::ranges::all_of(node.children, is_array) && std::ranges::any_of(node.children, has_url)) {
    name_cells(node, root);
  }
}

bool is_list_of_addresses(const Node& node) {
  const auto addresses = std::ranges::count_if(node.children, [](const Node& item) {
    return is_url(item) || contains_any(item.text, {"<img", "<IMG"});
  });
  return is_array(node) && addresses * 2 >= std::ssize(node.children) &&
         std::ranges::all_of(node.children, [](const Node& item) { return item.children.empty(); });
}

// A list of addresses has a camera in each, unless it is a field of a record: then they may be the
// sizes or the history of one picture.
void name_addresses(Node& node, bool is_root) {
  if (is_list_of_addresses(node)) {
    for (Node& item : node.children) {
      item.children.push_back({"url", std::exchange(item.text, {}), {}, item.kind});
      item.kind = Field::Kind::kMissing;
    }
    return;
  }
  const auto is_field = [](const Node& child) { return !child.text.empty() || child.listed; };
  if (is_array(node) || (!is_root && std::ranges::any_of(node.children, is_field))) return;
  for (Node& child : node.children) name_addresses(child, false);
}

}  // namespace

Node reshape(Node root) {
  Node placemarks;
  gather_placemarks(root, {}, placemarks);
  if (!placemarks.children.empty()) root = std::move(placemarks);
  name_addresses(root, true);
  name_rows(root, root);
  fold_pairs(root, false);
  return root;
}

}  // namespace ldv::camera
