// The arguments that name a set of cameras. Each is called as its property of ldvcamsrc is.
#pragma once

#include <vector>

#include "camera/options.h"
#include "tools/command.h"

namespace ldv::tools {

std::vector<Argument> camera_arguments(camera::Options& options);

// Reads the catalogue, and prints its notes as warnings.
std::vector<camera::Entry> load_cameras(const camera::Options& options, http::HttpClient& http,
                                        camera::UrlChoice* choice = nullptr);

}  // namespace ldv::tools
