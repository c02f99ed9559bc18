// The connections of event streams, which are written to directly and never waited for.
#pragma once

#include <list>
#include <memory>

#include "intake/gio_handles.h"
#include "server/feed.h"

namespace ldv::server {

// For the thread of the thread-default main context.
class EventStreams {
 public:
  explicit EventStreams(Tally& tally) : tally_(tally) {}

  // The response's header has been written. `connection` keeps `socket` open.
  void add(intake::Handle<GIOStream> connection, GSocket* socket,
           std::shared_ptr<Subscription> subscription);
  // Sends what has changed, and lets go of clients that have left.
  void flush();
  // Sends what it can without waiting, and ends every stream.
  void close();

  std::size_t size() const { return streams_.size(); }

 private:
  struct Stream {
    intake::Handle<GIOStream> connection;
    GSocket* socket;
    std::shared_ptr<Subscription> subscription;
    intake::Handle<GSource> watch;  // While the socket is full.
    gint64 last_written = 0;        // On the monotonic clock.
    bool gone = false;
  };

  static void write(Stream& stream);
  void find_departures();

  Tally& tally_;
  std::list<Stream> streams_;
};

}  // namespace ldv::server
