#include "channel/site/site.h"

#include "channel/catalog.h"
#include "channel/service.h"
#include "channel/site/routes.h"
#include "core/clock.h"
#include "http/http_server.h"
#include "http/listening_socket.h"

namespace ldv::channel::site {

void serve(const std::string& path, const Broker& broker, Reporter& reporter,
           const std::function<void()>& on_change, const std::stop_token& stop) {
  constexpr guint kTickMilliseconds = 200;
  store::Database database = open_durably(path);
  Routes routes(database, broker);
  const auto answer = [&](const http::ServerRequest& request) {
    const bool changes = request.method == "POST";
    try {
      http::ServerResponse response = routes.answer(request, wall_now());
      if (changes) on_change();
      return response;
    } catch (const Error& error) {
      reporter.warn(error.what());
      return unavailable();
    }
  };

  const Handle<GMainContext> context(g_main_context_new());
  const ThreadDefault scope(context.get());
  const Endpoint endpoint = routes.settings().listen.value_or(Endpoint());
  Tally tally([&](const std::string& message) { reporter.warn(message); });
  http::HttpServer http(http::listen_on(endpoint.host, endpoint.port), 0, tally, answer);
  reporter.tell("its pages are at " + routes.settings().site + '/');
  const auto ticks = attach_source(
      g_timeout_source_new(kTickMilliseconds), [](gpointer) { return gboolean{G_SOURCE_CONTINUE}; },
      nullptr);
  while (!stop.stop_requested()) {
    g_main_context_iteration(context.get(), TRUE);
    http.tick();
  }
}

}  // namespace ldv::channel::site
