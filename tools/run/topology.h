// A flow described once: named pipes, their connections, and service levels around them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace ldv::tools::run {

struct PipeSpec {
  std::string name;
  std::string pipeline;
  unsigned restarts = 5;
  // Properties of the ldvautoscale that is woven around it. Empty for none.
  std::map<std::string, std::string> service_level;
};

struct Connection {
  std::size_t from = 0;  // Places in `pipes`.
  std::size_t to = 0;
};

struct Topology {
  std::vector<PipeSpec> pipes;  // Each comes after all that feed it.
  std::vector<Connection> connections;
};

// An error names its line.
Topology read_topology(const std::string& path);

// For Graphviz. `types` has the stream type of each connection.
std::string draw(const Topology& topology, const std::vector<std::string>& types);

}  // namespace ldv::tools::run
