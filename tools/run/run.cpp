// ldv run
#include <cstdio>

#include "tools/command.h"
#include "tools/run/flow.h"
#include "tools/run_pipeline.h"

namespace ldv::tools {

Command run_command() {
  struct Request {
    std::string file;
    bool dot = false;
  };
  const auto request = std::make_shared<Request>();
  return {"run",
          "Run a topology: pipes, their connections and their service levels",
          {{"FILE", &request->file, "A TOML file"},
           {"--dot", &request->dot, "Only check it, and print its graph for Graphviz"}},
          [request] {
            const run::Topology topology = run::read_topology(request->file);
            init_gstreamer();
            run::Flow flow(topology);
            if (request->dot) {
              std::fputs(run::draw(topology, flow.types()).c_str(), stdout);
            } else {
              flow.run();
            }
            return 0;
          }};
}

}  // namespace ldv::tools
