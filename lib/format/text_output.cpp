#include "format/text_output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>

#include "core/error.h"

namespace ldv::format {
namespace {

constexpr int kGlanceMilliseconds = 100;
constexpr std::size_t kUsualHeight = 24;

}  // namespace

TextOutput::TextOutput(std::string path)
    : path_(path == "-" ? "" : std::move(path)),
      descriptor_(path_.empty()
                      ? STDOUT_FILENO
                      : open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  struct stat status {};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) fail("open");
  may_block_ = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(descriptor_) != 0;
}

TextOutput::~TextOutput() {
  if (!path_.empty()) close(descriptor_);
}

void TextOutput::write(std::string_view text, const std::atomic<bool>& give_up) {
  if (!unwritten_.empty()) text = unwritten_.append(text);
  while (!text.empty()) {
    // Standard output is shared, so it cannot be made non-blocking. A pipe that is ready takes
    // PIPE_BUF bytes without blocking.
    pollfd ready = {descriptor_, POLLOUT, 0};
    if (may_block_ && poll(&ready, 1, kGlanceMilliseconds) <= 0) {
      if (give_up) break;
      continue;
    }
    const std::size_t size =
        may_block_ ? std::min<std::size_t>(text.size(), PIPE_BUF) : text.size();
    const ssize_t written = ::write(descriptor_, text.data(), size);
    if (written < 0 && errno != EINTR && errno != EAGAIN) fail("write to");
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
  unwritten_ = std::string(text);
}

bool TextOutput::is_terminal() const {
  const char* type = std::getenv("TERM");
  return path_.empty() && isatty(descriptor_) != 0 &&
         (type == nullptr || std::string_view(type) != "dumb");
}

std::size_t TextOutput::terminal_height() const {
  winsize size{};
  return ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row : kUsualHeight;
}

void TextOutput::fail(const char* action) const {
  const std::string cause = std::generic_category().message(errno);
  throw Error(Error::Kind::kWrite, std::string("cannot ") + action + " " +
                                       (path_.empty() ? "standard output" : path_) + ": " + cause);
}

}  // namespace ldv::format
