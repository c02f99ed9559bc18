// The settings of `ldv watch` in a file.
#pragma once

#include "tools/watch/settings.h"

namespace ldv::tools::watch {

// Paths are relative to the file. An error names its line.
Values read_toml_file(const std::string& path);

}  // namespace ldv::tools::watch
