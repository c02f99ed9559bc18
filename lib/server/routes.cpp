#include "server/routes.h"

#include <algorithm>

#include "core/clock.h"
#include "core/error.h"
#include "format/csv/view_csv.h"
#include "format/json/json_writer.h"
#include "format/json/notification.h"
#include "format/record.h"
#include "http/http_server.h"
#include "http/url.h"
#include "server/assets.h"
#include "server/broadcast.h"
#include "server/past_routes.h"
#include "server/view_formats.h"
#include "view/shifted.h"

namespace ldv::server {
namespace {

// For a large view's turn to be made.
constexpr Time kLongestWait = 30 * kSecond;

// What stands between the two in `path`, decoded. A slash in it need not be escaped.
std::optional<std::string> between(std::string_view before, std::string_view path,
                                   std::string_view after = {}) {
  const std::size_t around = before.size() + after.size();
  if (path.size() <= around || !path.starts_with(before) || !path.ends_with(after)) {
    return std::nullopt;
  }
  return http::percent_decode(path.substr(before.size(), path.size() - around));
}

std::optional<std::string> camera_in(std::string_view path) {
  return between("/api/cameras/", path, "/overrides");
}

http::ServerResponse found(std::optional<http::ServerResponse> response,
                           const http::ServerRequest& request) {
  if (response) return std::move(*response);
  throw http::Refusal(http::kNotFound, "there is nothing at " + format::excerpt(request.path) +
                                           ". /api/openapi.yaml lists what there is.");
}

http::ServerResponse rows_of(View& view, const std::string& format,
                             const AttributeChoice& attributes) {
  ViewBatch state = view.key();
  const Time time = shifted(state.until, view.correction());
  std::vector<Row> rows;
  rows.reserve(state.changes.size());
  for (RowChange& change : state.changes) rows.push_back(std::move(change.row));
  std::ranges::sort(rows, ranks_before);

  if (format == "csv") {
    return {.type = "text/csv; charset=utf-8", .body = format::view_as_csv(rows, attributes)};
  }
  if (format == "geojson") {
    return {.type = "application/geo+json", .body = view_as_geojson(time, rows, attributes)};
  }
  http::ServerResponse response;
  format::append_state(response.body, time, rows, attributes);
  response.body += '\n';
  return response;
}

}  // namespace

Routes::Routes(const Options& options, bool on_loopback, Hub& hub, Past& past,
               std::function<bool()> is_stalled, std::function<Upstream()> upstream, Tally& tally)
    : options_(options),
      access_(options, on_loopback),
      overrides_(options.overrides),
      hub_(hub),
      past_(past),
      is_stalled_(std::move(is_stalled)),
      upstream_(std::move(upstream)),
      tally_(tally) {
  static_cast<void>(format::TimeReader(options.timezone));
}

http::ServerResponse Routes::answer(http::ServerRequest request, std::size_t clients) {
  traffic_.clients = clients;
  return complete([&] { return route(request); });
}

http::ServerResponse Routes::complete(const Answer& answer) {
  http::ServerResponse response;
  try {
    response = answer();
    if (response.later) return response;
  } catch (const http::Refusal& refusal) {
    response = http::error_response(refusal.code(), refusal.what());
  } catch (const Error& error) {
    response = http::error_response(http::kBadRequest, error.what());
  } catch (const std::exception& error) {
    response = http::error_response(http::kInternalError, error.what());
  }
  access_.protect(response);
  ++traffic_.requests[response.code];
  return response;
}

http::ServerResponse Routes::route(http::ServerRequest& request) {
  access_.check_site(request);
  const std::string token = request.query.take("token");
  const std::optional<std::string> camera = camera_in(request.path);
  if (camera && request.method == "PUT") {
    access_.check_changing(request, token);
    return {.body = overrides_.replace(*camera, request.body, upstream_().find(*camera))};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return http::wrong_method(camera ? "GET, HEAD, PUT" : "GET, HEAD");
  }

  // These hold no data, and so need no token.
  if (request.path == "/") return page(request, token);
  if (request.path == "/healthz") {
    if (!is_stalled_()) return {.body = "{\"status\":\"ok\"}\n"};
    throw http::Refusal(http::kUnavailable,
                        "the readings have stalled: something in the pipeline has held up their "
                        "source for over 20 s.");
  }
  if (const auto name = between("/assets/", request.path)) {
    return found(asset(*name, request), request);
  }
  access_.check_reading(request, token);
  return read(request, request.query, token);
}

http::ServerResponse Routes::read(const http::ServerRequest& request, http::Query& query,
                                  const std::string& token) {
  const std::string& path = request.path;
  if (path == "/api/view") return view(query);
  if (path == "/api/view/events") return events(query);
  if (path == "/api/sources") return sources(query);
  if (const auto id = between("/api/sources/", path, "/picture")) return picture(*id);
  if (const auto id = between("/api/sources/", path)) return source(*id);
  if (const auto id = camera_in(path)) return {.body = overrides_.of(*id)};
  if (path == "/api/cameras") return cameras(query);
  if (path == "/api/overrides") return {.body = overrides_.all()};
  if (path == "/api/server") return about(access_.may_change(request, token));
  for (const auto& [name, query_of] : {std::pair{"/api/history", &history_route},
                                       {"/api/jams", &jams_route},
                                       {"/api/report", &report_route}}) {
    if (path == name) return when_ready(past_.ask(query_of(query, options_.timezone, wall_now())));
  }
  if (const auto id = between("/api/jams/", path, "/picture")) return jam_picture(*id, query);
  if (path == "/metrics") {
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = metrics_of(hub_, traffic_, tally_)};
  }
  return found(path == "/api/openapi.yaml" ? asset("openapi.yaml", request) : std::nullopt,
               request);
}

// Without the token the page is sent all the same, and asks for it.
http::ServerResponse Routes::page(const http::ServerRequest& request,
                                  const std::string& token) const {
  if (access_.may_read(request, token)) return found(asset("index.html", request), request);
  http::ServerResponse response = found(asset("index.html", {}), request);
  response.code = http::kUnauthorized;
  return response;
}

http::ServerResponse Routes::with_view(const std::shared_ptr<Opening>& opening, Time asked_at,
                                       const ViewAnswer& answer) {
  if (const std::shared_ptr<View> view = hub_.open(*opening)) return answer(view);
  if (!opening->window && steady_now() - asked_at > kLongestWait) {
    throw http::Refusal(http::kUnavailable,
                        "the server is busy making other large views. Try later.");
  }
  return {.later = [=, this] {
    return complete([&] { return with_view(opening, asked_at, answer); });
  }};
}

http::ServerResponse Routes::view(http::Query& query) {
  const ViewSpec spec = ViewSpec::take_from(query, hub_.max_ttl());
  const AttributeChoice attributes(query.take("attributes"));
  const std::string format = query.take("format", "json");
  query.finish();
  if (format != "json" && format != "csv" && format != "geojson") {
    http::refuse("format is " + format::excerpt(format) +
                 ", which is none of json, csv and geojson.");
  }

  const auto show = [=, this](const std::shared_ptr<View>& view) {
    hub_.keep(view);
    return rows_of(*view, format, attributes);
  };
  return with_view(std::make_shared<Opening>(Opening{spec}), steady_now(), show);
}

http::ServerResponse Routes::events(http::Query& query) {
  const ViewSpec spec = ViewSpec::take_from(query, hub_.max_ttl());
  const std::string attributes = query.take("attributes");
  const double delta = query.take_amount("delta").value_or(0);
  query.finish();
  if (const auto most = http::room_for_streams(options_.max_clients); traffic_.clients >= most) {
    const std::string message = "the server has its limit of " + std::to_string(most) +
                                " event streams. Try later, or raise " +
                                (most < options_.max_clients ? "its ulimit -n." : "max-clients.");
    tally_.drop("refused-client", [&] { return "a client was refused: " + message; });
    throw http::Refusal(http::kUnavailable, message);
  }
  const auto subscribe = [=](const std::shared_ptr<View>& view) -> http::ServerResponse {
    return {.type = "text/event-stream",
            .headers = {{"X-Accel-Buffering", "no"}},  // Or nginx holds events back.
            .events = std::make_shared<Subscription>(view, delta, attributes)};
  };
  return with_view(std::make_shared<Opening>(Opening{spec}), steady_now(), subscribe);
}

http::ServerResponse Routes::source(const std::string& id) const {
  const auto entry = hub_.sources().table().find(id);
  if (entry == hub_.sources().table().end()) {
    throw http::Refusal(http::kNotFound,
                        "there is no source " + format::excerpt(id) + ". /api/sources lists them.");
  }
  return {.body = source_as_json(hub_, upstream_(), id, entry->second)};
}

http::ServerResponse Routes::sources(http::Query& query) const {
  const std::string cursor = query.take("after");
  const std::string format = query.take("format", "json");
  query.finish();
  if (format == "geojson")
    return {.type = "application/geo+json", .body = sources_as_geojson(hub_, upstream_())};
  if (format == "json") return {.body = sources_as_json(hub_, upstream_(), cursor)};
  http::refuse("format is " + format::excerpt(format) + ", which is neither json nor geojson.");
}

http::ServerResponse Routes::when_ready(const Past::Result& result, const Answer& if_not_found) {
  if (result->wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    http::ServerResponse response = result->get();
    return if_not_found && response.code == http::kNotFound ? if_not_found() : std::move(response);
  }
  return {
      .later = [=, this] { return complete([&] { return when_ready(result, if_not_found); }); }};
}

// An alert's link names its source too, since it may be followed before the jam is in the log.
http::ServerResponse Routes::jam_picture(const std::string& id, http::Query& query) {
  const std::string source = query.take("source");
  const Answer newest = [source, this] { return picture(source); };
  return when_ready(past_.ask(jam_picture_route(id)), source.empty() ? Answer() : newest);
}

http::ServerResponse Routes::picture(const std::string& id) const {
  const auto entry = hub_.sources().table().find(id);
  std::optional<Cameras::File> file =
      hub_.cameras().picture(entry == hub_.sources().table().end() ? id : entry->second.camera(id));
  if (!file) {
    throw http::Refusal(http::kNotFound,
                        "there is no picture of " + format::excerpt(id) +
                            ". Pictures come from cameras, through the pad frames.");
  }
  return {.type = file->type, .body = std::move(file->bytes)};
}

http::ServerResponse Routes::cameras(http::Query& query) const {
  const std::string id = query.take("id");
  query.finish();
  camera::Overrides overrides = overrides_.load();
  if (!id.empty()) overrides = {{id, overrides[id]}};
  const Upstream upstream = upstream_();
  format::Json cameras = format::Json::array();
  for (const auto& [camera, tuning] : overrides) {
    format::Json json = format::Json::object().add("id", camera);
    if (const camera::Listed* listed = upstream.find(camera)) {
      json.add("listed", listed_as_json(*listed));
    }
    cameras.add(json.add("overrides", format::Json(overrides_.json_of(tuning))));
  }
  return {.body = format::Json::object().add("cameras", cameras).line()};
}

http::ServerResponse Routes::about(bool may_change) const {
  format::Json json = format::Json::object().add("version", LDV_VERSION);
  json.add("max-ttl", options_.max_ttl).add("overrides", !options_.overrides.empty());
  json.add("has-token", !options_.token.empty()).add("may-change", may_change);
  // The public is told neither this machine's paths nor the cameras' addresses.
  json.add("upstream", elements_as_json(may_change ? upstream_().elements : Upstream().elements));
  json.add("tiles", options_.tiles);
  json.add("history", past_.exists()).add("timezone", options_.timezone);
  return {.body = json.add("tiles-credit", options_.tiles_credit).line()};
}

}  // namespace ldv::server
