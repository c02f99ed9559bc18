// The connections of event streams, which are written to directly and never waited for.
#pragma once

#include <list>
#include <memory>

#include "core/gio.h"
#include "core/tally.h"
#include "http/exchange.h"

namespace ldv::http {

// For the thread of the thread-default main context.
class EventStreams {
 public:
  explicit EventStreams(Tally& tally) : tally_(tally) {}

  // The response's header has been written. `connection` keeps `socket` open.
  void add(Handle<GIOStream> connection, GSocket* socket, std::shared_ptr<EventSource> source);
  // Sends what has changed, and lets go of clients that have left.
  void flush();
  // Sends what it can without waiting, and ends every stream.
  void close();

  std::size_t size() const { return streams_.size(); }

 private:
  struct Stream {
    Handle<GIOStream> connection;
    GSocket* socket;
    std::shared_ptr<EventSource> source;
    Handle<GSource> watch;    // While the socket is full.
    gint64 last_written = 0;  // On the monotonic clock.
    bool gone = false;
  };

  static void write(Stream& stream);
  void find_departures();

  Tally& tally_;
  std::list<Stream> streams_;
};

}  // namespace ldv::http
