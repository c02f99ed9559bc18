#include "tools/watch/watchdog.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>

#include "core/clock.h"
#include "core/value.h"

namespace ldv::tools::watch {
namespace {

std::string variable(const char* name) {
  const char* value = g_getenv(name);
  return value != nullptr ? value : "";
}

// The whole of sd_notify(3) is one datagram. An @ stands for the zero of an abstract address.
void notify(const std::string& place, std::string_view message) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t size = place.copy(address.sun_path, sizeof address.sun_path);
  if (place.starts_with('@')) address.sun_path[0] = '\0';
  const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (descriptor < 0) return;
  sendto(descriptor, message.data(), message.size(), MSG_NOSIGNAL,
         reinterpret_cast<const sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + size);
  close(descriptor);
}

}  // namespace

Watchdog::Watchdog() : socket_(variable("NOTIFY_SOCKET")) {
  const double period = parse_number(variable("WATCHDOG_USEC")).value_or(0) / kSecond;
  const std::string owner = variable("WATCHDOG_PID");
  if (socket_.empty() || period <= 0 || (!owner.empty() && owner != std::to_string(getpid()))) {
    return;
  }
  pause_ = from_seconds(period) / 4;
  due_ = kNoTime;
}

void Watchdog::feed(const std::function<bool()>& is_well) {
  if (steady_now() < due_) return;
  due_ = steady_now() + pause_;
  if (is_well()) notify(socket_, "WATCHDOG=1");
}

}  // namespace ldv::tools::watch
