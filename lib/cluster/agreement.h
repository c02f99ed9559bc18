// The latency that a WSLA document agrees on.
#pragma once

#include <string>
#include <string_view>

#include "core/time.h"

namespace ldv::cluster {

// The tightest of its bounds. Throws, naming the line, for a term that is not a bound on latency.
Time read_agreement(std::string_view document);
Time read_agreement_file(const std::string& path);

}  // namespace ldv::cluster
