#include "tests/support/http_server.h"

#include <gio/gio.h>

#include <mutex>
#include <sstream>
#include <thread>

namespace ldv::test {
namespace {

// Empty at the end of the headers, and of the stream.
std::string read_line(GDataInputStream* input, GCancellable* stop) {
  char* text = g_data_input_stream_read_line(input, nullptr, stop, nullptr);
  std::string line = text != nullptr ? text : "";
  g_free(text);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

// False when the client has gone.
bool read_request(GDataInputStream* input, GCancellable* stop, HttpRequest& request) {
  request = {};
  if (!(std::istringstream(read_line(input, stop)) >> request.method >> request.path)) return false;
  for (std::string line; !(line = read_line(input, stop)).empty();) {
    std::string name = line.substr(0, line.find(':'));
    for (char& c : name) c = g_ascii_tolower(c);
    request.headers[name] = line.substr(std::min(name.size() + 2, line.size()));
  }
  if (!request.headers.contains("content-length")) return true;
  request.body.resize(std::stoul(request.headers["content-length"]));
  return g_input_stream_read_all(G_INPUT_STREAM(input), request.body.data(), request.body.size(),
                                 nullptr, stop, nullptr) != FALSE;
}

std::string text_of(const HttpAnswer& answer) {
  std::string text = "HTTP/1.1 " + std::to_string(answer.status) + " -\r\n";
  for (const auto& [name, value] : answer.headers) text.append(name).append(": " + value + "\r\n");
  return text + "Content-Length: " + std::to_string(answer.body.size()) + "\r\n\r\n" + answer.body;
}

}  // namespace

struct HttpServer::State {
  std::function<HttpAnswer(const HttpRequest&)> handler;
  GSocketListener* listener = g_socket_listener_new();
  GCancellable* stop = g_cancellable_new();
  int port = 0;
  std::thread acceptor;
  std::mutex mutex;  // Guards `requests`, and is held while `handler` runs.
  std::vector<HttpRequest> requests;

  void accept() {
    std::vector<std::jthread> connections;
    while (auto* connection = g_socket_listener_accept(listener, nullptr, stop, nullptr)) {
      connections.emplace_back([this, connection] { serve(G_IO_STREAM(connection)); });
    }
  }

  void serve(GIOStream* stream) {
    GDataInputStream* input = g_data_input_stream_new(g_io_stream_get_input_stream(stream));
    for (HttpRequest request; read_request(input, stop, request);) {
      const std::scoped_lock lock(mutex);
      requests.push_back(request);
      const HttpAnswer answer = handler(request);
      if (answer.status == HttpAnswer::kNever) continue;
      const std::string text = text_of(answer);
      g_output_stream_write_all(g_io_stream_get_output_stream(stream), text.data(), text.size(),
                                nullptr, stop, nullptr);
    }
    g_object_unref(input);
    g_object_unref(stream);
  }
};

HttpServer::HttpServer(std::function<HttpAnswer(const HttpRequest&)> handler)
    : state_(std::make_unique<State>()) {
  state_->handler = std::move(handler);
  GSocketAddress* wanted = g_inet_socket_address_new_from_string("127.0.0.1", 0);
  GSocketAddress* bound = nullptr;
  g_socket_listener_set_backlog(state_->listener, 512);
  g_socket_listener_add_address(state_->listener, wanted, G_SOCKET_TYPE_STREAM,
                                G_SOCKET_PROTOCOL_TCP, nullptr, &bound, nullptr);
  state_->port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
  g_object_unref(wanted);
  g_object_unref(bound);
  state_->acceptor = std::thread([this] { state_->accept(); });
}

HttpServer::~HttpServer() {
  g_cancellable_cancel(state_->stop);
  state_->acceptor.join();
  g_object_unref(state_->listener);
  g_object_unref(state_->stop);
}

std::string HttpServer::url(const std::string& path) const {
  return "http://127.0.0.1:" + std::to_string(state_->port) + path;
}

std::vector<HttpRequest> HttpServer::requests() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->requests;
}

}  // namespace ldv::test
