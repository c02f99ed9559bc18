#include "tools/run/topology.h"

#include <algorithm>

#include "core/text.h"
#include "format/record.h"
#include "http/url.h"
#include "tools/toml_reader.h"

namespace ldv::tools::run {
namespace {

class Reader : public TomlReader {
 public:
  using TomlReader::TomlReader;

  Topology read() {
    allow_only(root(), {"pipes", "connections", "service-levels"});
    if (!root().contains("pipes")) fail(root(), "there is no pipe. Add a table [pipes.NAME].");
    for (const auto& [name, pipe] : table(*root().get("pipes"), "pipes")) read_pipe(name, pipe);
    if (const toml::node* levels = root().get("service-levels")) {
      for (const auto& [name, level] : table(*levels, "service-levels")) {
        for (const auto& [key, value] : table(level, "a service level")) {
          const std::string text = text_of(key, value);
          pipes_[place_of(name, level)].service_level[std::string(key.str())] =
              key == "wsla" ? (folder() / text).string() : text;
        }
      }
    }
    if (const toml::node* list = root().get("connections")) {
      if (!list->is_array()) fail(*list, "write each connection under [[connections]].");
      for (const toml::node& connection : *list->as_array()) read_connection(connection);
    }
    return in_order();
  }

 private:
  const toml::table& table(const toml::node& node, const std::string& what) const {
    if (!node.is_table()) fail(node, what + " must be a table.");
    return *node.as_table();
  }

  void allow_only(const toml::table& found, std::initializer_list<std::string_view> keys) const {
    for (const auto& [key, value] : found) {
      if (std::ranges::count(keys, key.str()) > 0) continue;
      std::string known;
      for (const std::string_view name : keys) known.append(known.empty() ? "" : ", ").append(name);
      fail(value, "there is no key " + format::excerpt(key) + " here, only " + known + '.');
    }
  }

  std::string required(const toml::table& found, const char* key) const {
    if (!found.contains(key)) fail(found, std::string(key) + " is missing.");
    return text_of(key, *found.get(key));
  }

  std::size_t place_of(std::string_view name, const toml::node& user) const {
    const auto found = std::ranges::find(pipes_, name, &PipeSpec::name);
    if (found == pipes_.end()) fail(user, "there is no pipe " + format::excerpt(name) + '.');
    return found - pipes_.begin();
  }

  void read_pipe(std::string_view name, const toml::node& node) {
    const toml::table& pipe = table(node, "a pipe");
    allow_only(pipe, {"pipeline", "restarts"});
    PipeSpec& spec = pipes_.emplace_back(PipeSpec{std::string(name), required(pipe, "pipeline")});
    if (const toml::node* restarts = pipe.get("restarts")) {
      const auto count = restarts->is_integer() ? restarts->value<unsigned>() : std::nullopt;
      if (!count) fail(*restarts, "restarts must be a whole number from 0.");
      spec.restarts = count.value_or(0);
    }
  }

  void read_connection(const toml::node& node) {
    const toml::table& ends = table(node, "a connection");
    allow_only(ends, {"from", "to"});
    connections_.push_back(
        {place_of(required(ends, "from"), node), place_of(required(ends, "to"), node)});
  }

  Topology in_order() const {
    std::vector<std::size_t> order;
    const auto placed = [&](std::size_t pipe) { return std::ranges::count(order, pipe) > 0; };
    for (std::size_t before = 1; before != order.size();) {
      before = order.size();
      for (std::size_t pipe = 0; pipe < pipes_.size(); ++pipe) {
        const auto waits = [&](const Connection& line) {
          return line.to == pipe && !placed(line.from);
        };
        if (!placed(pipe) && std::ranges::none_of(connections_, waits)) order.push_back(pipe);
      }
    }
    if (order.size() < pipes_.size())
      fail(*root().get("connections"), "the connections form a circle.");
    Topology topology;
    for (const std::size_t pipe : order) topology.pipes.push_back(pipes_[pipe]);
    const auto place = [&](std::size_t pipe) -> std::size_t {
      return std::ranges::find(order, pipe) - order.begin();
    };
    for (const Connection& line : connections_)
      topology.connections.push_back({place(line.from), place(line.to)});
    return topology;
  }

  std::vector<PipeSpec> pipes_;
  std::vector<Connection> connections_;
};

std::string in_quotes(const std::string& text) {
  std::string result = "\"";
  for (const char c : http::redact(text)) {
    if (c == '"' || c == '\\' || c == '\n') result += '\\';
    result += c == '\n' ? 'n' : c;
  }
  return result + '"';
}

}  // namespace

Topology read_topology(const std::string& path) { return Reader(path, "the topology").read(); }

std::string draw(const Topology& topology, const std::vector<std::string>& types) {
  std::string dot = "digraph topology {\n  node [shape=box, style=rounded];\n";
  for (const PipeSpec& pipe : topology.pipes) {
    std::string label = pipe.name + "\n\n" + std::string(trim(pipe.pipeline));
    for (const auto& [key, value] : pipe.service_level)
      label.append("\n").append(key).append(" = ").append(value);
    dot += "  " + in_quotes(pipe.name) + " [label=" + in_quotes(label) +
           (pipe.service_level.empty() ? "" : ", peripheries=2") + "];\n";
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    const auto [from, to] = topology.connections[i];
    dot += "  " + in_quotes(topology.pipes[from].name) + " -> " +
           in_quotes(topology.pipes[to].name) + " [label=" + in_quotes(' ' + types[i]) + "];\n";
  }
  return dot + "}\n";
}

}  // namespace ldv::tools::run
