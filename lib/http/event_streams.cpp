#include "http/event_streams.h"

#include <poll.h>
#include <sys/socket.h>

#include <vector>

namespace ldv::http {
namespace {

// The kernel would otherwise queue megabytes of stale events for a slow client.
constexpr int kSendBufferBytes = 64 << 10;
// These two are in real time, as the network is.
constexpr gint64 kKeepAliveAfter = 15 * G_TIME_SPAN_SECOND;
constexpr gint64 kStalledAfter = 120 * G_TIME_SPAN_SECOND;

}  // namespace

void EventStreams::add(Handle<GIOStream> connection, GSocket* socket,
                       std::shared_ptr<EventSource> source) {
  g_socket_set_timeout(socket, 0);
  g_socket_set_option(socket, SOL_SOCKET, SO_SNDBUF, kSendBufferBytes, nullptr);
  streams_.push_back({.connection = std::move(connection),
                      .socket = socket,
                      .source = std::move(source),
                      .last_written = g_get_monotonic_time()});
  write(streams_.back());
}

void EventStreams::flush() {
  find_departures();
  const gint64 now = g_get_monotonic_time();
  for (Stream& stream : streams_) {
    stream.source->collect();
    if (now - stream.last_written > kKeepAliveAfter) stream.source->keep_alive();
    if (!stream.watch) write(stream);
    if (now - stream.last_written > kStalledAfter) {
      stream.gone = true;
      tally_.drop("stalled-client",
                  [] { return "dropped a client that had read nothing for two minutes."; });
    }
  }
  streams_.remove_if([](Stream& stream) {
    if (!stream.gone && !stream.source->has_ended()) return false;
    stream.watch.reset();
    g_socket_close(stream.socket, nullptr);
    return true;
  });
}

void EventStreams::close() {
  flush();
  for (Stream& stream : streams_) {
    write(stream);
    stream.gone = true;
  }
  flush();
}

void EventStreams::write(Stream& stream) {
  while (!stream.gone && !stream.source->unsent().empty()) {
    const std::string_view bytes = stream.source->unsent();
    Failure failure;
    const gssize sent = g_socket_send_with_blocking(stream.socket, bytes.data(), bytes.size(),
                                                    FALSE, nullptr, failure.slot());
    if (sent >= 0) {
      stream.source->mark_sent(sent);
      stream.last_written = g_get_monotonic_time();
    } else if (!failure.would_block()) {
      stream.gone = true;
    } else {
      if (stream.watch) return;
      const GSocketSourceFunc resume = [](GSocket*, GIOCondition, gpointer data) -> gboolean {
        write(*static_cast<Stream*>(data));
        return G_SOURCE_CONTINUE;
      };
      stream.watch = watch_socket(stream.socket, G_IO_OUT, resume, &stream);
      return;
    }
  }
  stream.watch.reset();
}

// Once for each flush, since a source for each stream would slow every turn of the main loop.
void EventStreams::find_departures() {
  std::vector<pollfd> sockets;
  sockets.reserve(streams_.size());
  for (const Stream& stream : streams_) {
    sockets.push_back({g_socket_get_fd(stream.socket), POLLIN, 0});
  }
  if (sockets.empty() || poll(sockets.data(), sockets.size(), 0) <= 0) return;
  auto socket = sockets.begin();
  // A client has nothing more to say, so whatever there is to read is its goodbye.
  for (Stream& stream : streams_) stream.gone |= (socket++)->revents != 0;
}

}  // namespace ldv::http
