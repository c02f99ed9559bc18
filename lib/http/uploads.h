// The unfinished messages of all of a port's clients, with a limit on their bytes and on their
// time.
#pragma once

#include <cstddef>
#include <memory>
#include <unordered_set>
#include <vector>

#include "core/gio.h"
#include "http/port.h"

namespace ldv::http {

// For one thread at a time. A client's share goes with its socket, whoever lets go of that last.
class Uploads {
 public:
  // Any client may hold this much, so that large uploads never shut out small ones.
  static constexpr std::size_t kSmall = 64U << 10U;

  explicit Uploads(UploadLimits limits) : limits_(limits) {}

  const UploadLimits& limits() const { return limits_; }
  // The client now holds so many bytes, and its time runs. If there is no room, it holds none.
  bool hold(GSocket* socket, std::size_t bytes);
  static bool was_refused(GSocket* socket);
  // Its message is complete.
  static void release(GSocket* socket);
  // Call each second in which clients are served. Returns those whose time is up, once.
  std::vector<GSocket*> count_second();

 private:
  struct Share;
  struct Book {
    std::unordered_set<Share*> shares;
    std::size_t bytes = 0;
  };

  UploadLimits limits_;
  std::shared_ptr<Book> book_ = std::make_shared<Book>();
};

}  // namespace ldv::http
