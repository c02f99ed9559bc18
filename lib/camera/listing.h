// Cameras as their catalogue lists them: disabled ones too, and without the user's overrides.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "camera/frame.h"

namespace ldv::camera {

struct Listed {
  std::shared_ptr<const Camera> camera;
  Time interval = 0;  // Between its polls.
};

// By id.
using Listing = std::map<std::string, Listed, std::less<>>;

}  // namespace ldv::camera
