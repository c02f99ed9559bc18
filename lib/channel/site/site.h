// Serves a broker's pages.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "channel/definitions.h"
#include "channel/reporter.h"

namespace ldv::channel::site {

// Until it is stopped. `on_change` is called when there may be mail to send. Throws if it cannot
// listen.
void serve(const std::string& path, const Broker& broker, Reporter& reporter,
           const std::function<void()>& on_change, const std::stop_token& stop);

}  // namespace ldv::channel::site
