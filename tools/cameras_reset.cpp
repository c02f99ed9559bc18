// ldv cameras reset
#include <cstdio>
#include <memory>

#include "tools/command.h"
#include "view/error.h"
#include "vision/state_dir.h"

namespace ldv::tools {
namespace {

struct Request {
  std::string id;
  std::string state_dir;
};

int reset(const Request& request) {
  if (!vision::StateDir(request.state_dir).forget(request.id)) {
    throw Error(
        Error::Kind::kNotFound,
        "nothing is known of the camera \"" + request.id + "\" in \"" + request.state_dir +
            "\". Give its id without a zone, and the state-dir that ldvcongestion was given.");
  }
  std::printf("Forgot what was learned about %s.\n", request.id.c_str());
  return 0;
}

}  // namespace

Command cameras_reset_command() {
  const auto request = std::make_shared<Request>();
  return {"reset",
          "Forget what was learned about a camera, also in a pipeline that is running",
          {{"ID", &request->id, "The camera's id"},
           {"--state-dir", &request->state_dir, "The state-dir of ldvcongestion", "LDV_STATE_DIR",
            true}},
          [request] { return reset(*request); }};
}

}  // namespace ldv::tools
