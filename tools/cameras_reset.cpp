// ldv cameras reset
#include <algorithm>
#include <cstdio>
#include <memory>

#include "core/error.h"
#include "tools/command.h"
#include "tools/watch/job.h"
#include "vision/sensor/state_dir.h"

namespace ldv::tools {
namespace {

struct ResetArguments {
  std::string id;
  std::string state_dir;
};

// Without a state-dir, those that `ldv watch` makes by itself.
std::vector<std::filesystem::path> folders_of(const ResetArguments& request) {
  if (!request.state_dir.empty()) return {request.state_dir};
  std::vector<std::filesystem::path> folders;
  std::error_code ignored;
  for (const auto& item : std::filesystem::directory_iterator(watch::state_home(), ignored)) {
    if (item.is_directory(ignored)) folders.push_back(item.path());
  }
  std::ranges::sort(folders);
  return folders;
}

int reset(const ResetArguments& request) {
  auto folders = folders_of(request);
  std::erase_if(folders, [&](auto& folder) { return !vision::StateDir(folder).holds(request.id); });
  if (folders.size() > 1) {
    std::string names;
    for (const auto& folder : folders) names += "\n  " + folder.string();
    throw Error(Error::Kind::kSetting, "several sets of cameras have one called \"" + request.id +
                                           "\". Give --state-dir with one of:" + names);
  }
  if (folders.empty() || !vision::StateDir(folders[0]).forget(request.id)) {
    throw Error(Error::Kind::kNotFound,
                "nothing is known of the camera \"" + request.id + "\" in \"" +
                    (request.state_dir.empty() ? watch::state_home() : request.state_dir) +
                    "\". Give its id without a zone, and as --state-dir the folder that "
                    "ldvcongestion was given.");
  }
  std::printf("Forgot what was learned about %s.\n", request.id.c_str());
  return 0;
}

}  // namespace

Command cameras_reset_command() {
  const auto request = std::make_shared<ResetArguments>();
  return {"reset",
          "Forget what was learned about a camera, also in a pipeline that is running",
          {{"ID", &request->id, "The camera's id"},
           {"--state-dir", &request->state_dir,
            "The state-dir of ldvcongestion; by default that of ldv watch", "LDV_STATE_DIR"}},
          [request] { return reset(*request); }};
}

}  // namespace ldv::tools
