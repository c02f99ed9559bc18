// HTTP on libsoup: connections, their limits, and the way from a message to an answer.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "http/event_streams.h"
#include "http/exchange.h"
#include "http/http_reception.h"

namespace ldv::http {

// For the thread of the thread-default main context.
class HttpServer {
 public:
  using Answer = std::function<ServerResponse(ServerRequest)>;

  // `max_streams` is how many connections it must have room for, beside the short-lived ones.
  HttpServer(Handle<GSocket> listening, std::size_t max_streams, Tally& tally, Answer answer);
  ~HttpServer();

  // Call often: sends events, and takes up accepting again after it has failed.
  void tick();
  EventStreams& streams() { return streams_; }

 private:
  struct Waiting {
    Handle<SoupServerMessage> message;
    std::function<ServerResponse()> answer;
  };

  std::size_t connections() const { return connections_.use_count() - 1; }
  void accept();
  void await_request(GSocket* socket);
  void handle(SoupServerMessage* message, std::optional<std::string_view> body);
  void put_off(SoupServerMessage* message, std::function<ServerResponse()> answer);
  void answer_waiting();
  void send(SoupServerMessage* message, ServerResponse response);
  void stream(SoupServerMessage* message, std::shared_ptr<EventSource> source);

  Tally& tally_;
  Answer answer_;
  std::size_t max_connections_;
  Handle<GSocket> listening_;
  Handle<GSource> accepting_;
  std::shared_ptr<int> connections_ = std::make_shared<int>();  // Each holds a copy, to be counted.
  std::map<GSocket*, Handle<GSource>> silent_;                  // Each source keeps its socket.
  EventStreams streams_;
  HttpReception reception_;
  std::list<Waiting> waiting_;  // Oldest first.
  Handle<GSource> asking_again_;
};

// As many event streams as the limit on descriptors allows, with room left for other requests.
std::size_t room_for_streams(std::size_t wanted);

}  // namespace ldv::http
