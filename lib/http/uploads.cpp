#include "http/uploads.h"

#include <utility>

namespace ldv::http {
namespace {

constexpr const char* kShareKey = "ldv-upload";

}  // namespace

struct Uploads::Share {
  static Share* of(GSocket* socket) {
    return static_cast<Share*>(g_object_get_data(G_OBJECT(socket), kShareKey));
  }
  static void end(gpointer data) {
    const std::unique_ptr<Share> share(static_cast<Share*>(data));
    share->book->bytes -= share->bytes;
    share->book->shares.erase(share.get());
  }

  std::shared_ptr<Book> book;
  GSocket* socket;
  std::size_t bytes = 0;
  unsigned seconds = 0;
  bool refused = false;
};

bool Uploads::hold(GSocket* socket, std::size_t bytes) {
  Share* share = Share::of(socket);
  if (share == nullptr) {
    share = new Share{book_, socket};
    g_object_set_data_full(G_OBJECT(socket), kShareKey, share, Share::end);
    book_->shares.insert(share);
  }
  book_->bytes -= share->bytes;
  share->refused = bytes > kSmall && book_->bytes + bytes > limits_.bytes;
  share->bytes = share->refused ? 0 : bytes;
  book_->bytes += share->bytes;
  return !share->refused;
}

bool Uploads::was_refused(GSocket* socket) {
  const Share* share = Share::of(socket);
  return share != nullptr && share->refused;
}

void Uploads::release(GSocket* socket) { g_object_set_data(G_OBJECT(socket), kShareKey, nullptr); }

std::vector<GSocket*> Uploads::count_second() {
  std::vector<GSocket*> late;
  for (Share* share : book_->shares) {
    if (share->seconds++ == limits_.seconds) late.push_back(share->socket);
  }
  return late;
}

}  // namespace ldv::http
