// A camera together with the way to it, which only the source may know.
#pragma once

#include <memory>
#include <string>

#include "camera/frame.h"
#include "http/reach.h"
#include "http/url.h"

namespace ldv::camera {

struct Entry {
  std::shared_ptr<const Camera> camera;
  std::string location;  // A URL or a path. It may hold a password: redact it before showing it.
  http::Login login;     // From the catalogue's own columns.
  Time interval = 0;     // 0 for the default.
  http::Reach reach = http::Reach::kMachine;  // The most private address that it may lead to.
  bool trusted = true;  // Whether it may be sent the user's login and headers.

  bool is_local() const { return http::Url::parse(location).scheme.empty(); }
};

}  // namespace ldv::camera
