#include "format/document.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "core/error.h"
#include "core/name_set.h"
#include "format/limits.h"

namespace ldv::format {
namespace {

bool has_text(const Node& node) { return node.kind != Field::Kind::kMissing; }

// A row of a table or a pair of coordinates is no record: its parts have no names.
bool is_object(const Node& node) {
  return !node.children.empty() && !node.children[0].name.empty();
}

bool is_listed_object(const Node& node) { return node.listed && is_object(node); }

// {"a": {"value": 1}, "b": {"value": 2}}
bool is_map(const Node& node) {
  return node.children.size() > 1 && std::ranges::all_of(node.children, [&](const Node& member) {
           return !member.listed && is_object(member) && has_text(member.children[0]) &&
                  member.children[0].name == node.children[0].children[0].name;
         });
}

// All that could be records at one path.
struct Group {
  std::size_t depth = 0;
  std::size_t weight = 0;
  std::size_t fields = 0;
  std::set<std::string_view> names;
  std::vector<const Node*> members;

  // Of a wrapper and what it wraps, the latter.
  auto merit() const { return std::tuple(weight, weight > 0 ? 0 : fields, depth); }

  bool is_like(const Group& other) const {
    const auto shared = static_cast<std::size_t>(
        std::ranges::count_if(names, [&](auto name) { return other.names.contains(name); }));
    // It takes more if its members weigh far less, as road signs do beside cameras.
    const bool as_heavy = 10 * weight * other.members.size() >= other.weight * members.size();
    return depth == other.depth && (weight > 0) == (other.weight > 0) &&
           shared * 10 > names.size() * (as_heavy ? 5 : 8);
  }
};

class Finder {
 public:
  Finder(const Weigh& weigh, const OnRecord& on_record) : weigh_(weigh), on_record_(on_record) {}

  void run(const Node& root) {
    survey(root, {}, {}, true, false);
    if (groups_.empty()) return;
    const Group& best = *std::ranges::max_element(groups_, {}, &Group::merit);
    for (const Group& group : groups_) {
      if (&group == &best || group.is_like(best)) {
        chosen_.insert(group.members.begin(), group.members.end());
      }
    }
    emit(root, false);
  }

 private:
  struct Sum {
    std::size_t weight = 0;
    std::size_t fields = 0;
  };
  struct Path {
    std::size_t id = 0;
    std::size_t depth = 0;
  };
  struct Ancestor {
    const Node* node;
    bool repeated;
    std::optional<FlatFields> fields;
  };

  Path path_to(Path parent, std::string_view name) {
    return {paths_.try_emplace({parent.id, name}, paths_.size() + 1).first->second,
            parent.depth + 1};
  }

  // Returns the sum of the fields that are not in a list of records.
  Sum survey(const Node& node, Path path, std::string_view within, bool candidate, bool in_list) {
    Sum sum;
    if (has_text(node)) {
      const bool is_value = is_listed_object(node);
      sum = {
          weigh_({is_value ? "value" : std::string_view(node.name), node.text, node.kind}, within),
          1};
    }
    if (!node.name.empty()) within = node.name;
    const bool map = !in_list && is_map(node);
    for (const Node& child : node.children) {
      const bool repeated = map || is_listed_object(child);
      const Path child_path =
          child.children.empty() ? path : path_to(path, map ? "*" : std::string_view(child.name));
      const Sum part = survey(child, child_path, within, repeated || !in_list, in_list || repeated);
      if (repeated) continue;
      sum.weight += part.weight;
      sum.fields += part.fields;
    }
    if (candidate && is_object(node)) add_to_group(node, path, sum);
    return sum;
  }

  void add_to_group(const Node& node, Path path, Sum sum) {
    const auto [entry, is_new] = group_at_.try_emplace(path.id, groups_.size());
    if (is_new) groups_.push_back({.depth = path.depth});
    Group& group = groups_[entry->second];
    group.weight += sum.weight;
    group.fields += sum.fields;
    group.members.push_back(&node);
    for (const Node& child : node.children) group.names.insert(child.name);
  }

  void emit(const Node& node, bool in_map) {
    if (chosen_.contains(&node)) return emit_record(node, in_map);
    ancestors_.push_back({&node, is_listed_object(node)});
    const bool map = is_map(node);
    for (const Node& child : node.children) {
      if (!child.children.empty()) emit(child, map);
    }
    ancestors_.pop_back();
  }

  // An enclosing record hands down all that it has; a mere wrapper only its plain values.
  static const std::vector<Field>& legacy(Ancestor& ancestor) {
    if (ancestor.fields) return ancestor.fields->fields();
    FlatFields& flat = ancestor.fields.emplace();
    if (ancestor.repeated) {
      flat.add(*ancestor.node, false);
    } else {
      for (const Node& child : ancestor.node->children) {
        if (has_text(child) && !child.listed) flat.add({child.name, child.text, child.kind});
      }
    }
    return flat.fields();
  }

  void emit_record(const Node& node, bool in_map) {
    record_.clear();
    record_.add(node);
    if (in_map && node.child("key") == nullptr) record_.add({"key", node.name, Field::Kind::kText});
    const std::size_t own = record_.fields().size();
    inherit();
    on_record_({.fields = record_.fields(),
                .line = node.line,
                .inherited = record_.fields().size() - own});
  }

  void inherit() {
    NameSet taken;
    std::size_t noted = 0;
    for (std::size_t i = ancestors_.size(); i-- > 0;) {
      for (const Field& field : legacy(ancestors_[i])) {
        if (record_.fields().size() >= kMaxAttributes) return;
        while (noted < record_.fields().size()) taken.insert(record_.fields()[noted++].name);
        if (!taken.contains(field.name)) {
          record_.add(field);
        } else if (ancestors_[i].repeated) {
          record_.add_renamed("parent." + std::string(field.name), field);
        }
      }
    }
  }

  const Weigh& weigh_;
  const OnRecord& on_record_;
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> paths_;
  std::unordered_map<std::size_t, std::size_t> group_at_;
  std::vector<Group> groups_;
  std::unordered_set<const Node*> chosen_;
  std::deque<Ancestor> ancestors_;
  FlatFields record_;
};

}  // namespace

const Node* Node::child(std::string_view child_name) const {
  const auto found = std::ranges::find(children, child_name, &Node::name);
  return found == children.end() ? nullptr : &*found;
}

void FlatFields::add(const Node& node, bool with_lists) {
  if (has_text(node) && !node.text.empty()) add({"value", node.text, node.kind});
  std::string path;
  add_children(node, path, with_lists);
}

void FlatFields::add_children(const Node& node, std::string& path, bool with_lists) {
  const std::size_t base = path.size();
  for (const Node& child : node.children) {
    if (!with_lists && is_listed_object(child)) continue;
    if (base > 0) path += '.';
    path += child.name;
    if (child.listed && child.name.empty()) path += std::to_string(child.position);
    if (!child.name.empty() && child.position > 0) path += '.' + std::to_string(child.position);
    if (path.size() > kMaxNameBytes) {
      throw DocumentError(Error::Kind::kLimit, "has a field " + excerpt(path) +
                                                   " whose name is longer than the limit of " +
                                                   std::to_string(kMaxNameBytes) + " bytes");
    }
    if (has_text(child) && path == child.name) {
      add({child.name, child.text, child.kind});
    } else if (has_text(child)) {
      add_renamed(path, {{}, child.text, child.kind});
    }
    add_children(child, path, with_lists);
    path.resize(base);
  }
}

void FlatFields::add_renamed(std::string name, Field field) {
  field.name = names_.emplace_back(std::move(name));
  add(field);
}

void FlatFields::clear() {
  fields_.clear();
  names_.clear();
}

void find_records(const Node& root, const Weigh& weigh, const OnRecord& on_record) {
  Finder(weigh, on_record).run(root);
}

}  // namespace ldv::format
