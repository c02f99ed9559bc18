#include "server/past_routes.h"

#include <algorithm>

#include "core/picture_type.h"
#include "format/csv/csv_table.h"
#include "format/json/json_writer.h"
#include "format/time/duration.h"
#include "store/jams.h"
#include "store/report.h"
#include "store/summaries.h"

namespace ldv::server {
namespace {

using format::Json;

// About 25 MB of JSON.
constexpr std::size_t kMostRows = 250'000;
constexpr Time kWeek = 7 * 24 * kHour;

// What all these routes take.
struct PastRequest {
  PastRequest(http::Query& query, const std::string& default_zone, Time now)
      : zone(query.take("timezone", default_zone)), selection{query.take("source")} {
    const std::string since = query.take("since");
    selection.read_span("", since, query.take("until"), zone, now);
    const std::string format = query.take("format", "json");
    is_csv = format == "csv";
    if (is_csv || format == "json") return;
    http::refuse("format is " + format::excerpt(format) + ", which is neither json nor csv.");
  }

  format::TimeReader zone;
  store::Selection selection;
  bool is_csv = false;
};

http::ServerResponse csv_response(std::string text) {
  return {.type = "text/csv; charset=utf-8", .body = std::move(text)};
}

Value text_or_null(const std::string& text) {
  return text.empty() ? Value() : Value(std::string_view(text));
}

struct HistoryRow {
  Time time;
  std::size_t source;
  const store::Summary* summary;
};

// In time order, and then by source.
std::vector<HistoryRow> history_rows(const std::vector<store::SourceSummaries>& sources) {
  std::vector<HistoryRow> rows;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const store::Summary& summary : sources[i].periods) {
      rows.push_back({summary.time, i, &summary});
    }
  }
  const auto is_earlier = [](const HistoryRow& a, const HistoryRow& b) { return a.time < b.time; };
  if (sources.size() > 1) std::stable_sort(rows.begin(), rows.end(), is_earlier);
  return rows;
}

std::string history_as_json(const std::vector<store::SourceSummaries>& sources) {
  std::string out = R"({"rows":[)";
  for (const auto& [time, source, summary] : history_rows(sources)) {
    format::append_json_string(out += out.back() == '[' ? R"({"source":)" : R"(,{"source":)",
                               sources[source].source);
    append_seconds(out += R"(,"time":)", time);
    format::append_json_value(out += R"(,"value":)", summary->mean());
    format::append_json_value(out += R"(,"min":)", summary->min);
    format::append_json_value(out += R"(,"max":)", summary->max);
    out.append(R"(,"count":)").append(std::to_string(summary->count)).append("}");
  }
  return std::move(out += "]}\n");
}

std::string history_as_csv(const std::vector<store::SourceSummaries>& sources,
                           const format::TimeReader& zone) {
  format::CsvTable table("source,time,value,min,max,count", zone);
  for (const auto& [time, source, summary] : history_rows(sources)) {
    table.text(sources[source].source).time(time).number(summary->mean());
    table.number(summary->min).number(summary->max).count(summary->count).end_row();
  }
  return std::move(table).finish();
}

std::string jams_as_json(const std::vector<store::Jam>& jams) {
  Json list = Json::array();
  for (const store::Jam& jam : jams) {
    Json json = Json::object().add("id", jam.id).add("source", jam.source);
    json.add("name", text_or_null(jam.name)).add("began", to_seconds(jam.began));
    json.add("ended", jam.is_open ? Value() : Value(to_seconds(jam.until)));
    json.add("duration", to_seconds(jam.until - jam.began)).add("peak", jam.peak);
    if (!jam.carriageway.empty()) json.add("carriageway", jam.carriageway);
    list.add(json);
  }
  return Json::object().add("jams", list).line();
}

std::string report_as_json(const std::vector<store::Place>& places) {
  Json list = Json::array();
  for (const store::Place& place : places) {
    Json json = Json::object().add("source", place.source).add("name", text_or_null(place.name));
    json.add("value", place.mean).add("jams", place.jams);
    list.add(json.add("duration", to_seconds(place.jammed)).add("uptime", place.uptime));
  }
  return Json::object().add("rows", list).line();
}

std::string report_as_csv(const std::vector<store::Place>& places) {
  format::CsvTable table("source,name,value,jams,duration,uptime", format::TimeReader());
  for (const store::Place& place : places) {
    table.text(place.source).text(place.name).number(place.mean).count(place.jams);
    table.number(to_seconds(place.jammed)).number(place.uptime).end_row();
  }
  return std::move(table).finish();
}

}  // namespace

Past::Query history_route(http::Query& query, const std::string& default_zone, Time now) {
  const PastRequest request(query, default_zone, now);
  const std::string every = query.take("every");
  const store::SummarySpec spec{request.selection,
                                every.empty() ? 0 : format::read_duration("every", every),
                                request.zone, query.take("field", "value"), kMostRows};
  query.finish();
  return [spec, is_csv = request.is_csv](store::Snapshot& snapshot) -> http::ServerResponse {
    std::vector<store::SourceSummaries> sources;
    summarise(snapshot, spec,
              [&](store::SourceSummaries one) { sources.push_back(std::move(one)); });
    if (is_csv) return csv_response(history_as_csv(sources, spec.zone));
    return {.body = history_as_json(sources)};
  };
}

Past::Query jams_route(http::Query& query, const std::string& default_zone, Time now) {
  const PastRequest request(query, default_zone, now);
  constexpr auto kTooMany = static_cast<double>(kMostRows + 1);
  const double limit = std::min(query.take_amount("limit").value_or(kTooMany), kTooMany);
  query.finish();
  return [request, limit](store::Snapshot& snapshot) -> http::ServerResponse {
    const auto jams = find_jams(snapshot, request.selection, static_cast<std::int64_t>(limit));
    if (jams.size() > kMostRows) {
      http::refuse("that is over " + std::to_string(kMostRows) +
                   " jams. Ask for one source or a shorter time, or use ldv export --jams.");
    }
    if (request.is_csv) return csv_response(jams_as_csv(jams, request.zone));
    return {.body = jams_as_json(jams)};
  };
}

Past::Query report_route(http::Query& query, const std::string& default_zone, Time now) {
  PastRequest request(query, default_zone, now);
  query.finish();
  store::Selection& selection = request.selection;
  if (selection.since == store::Selection().since) {
    selection.since = std::min(selection.until, now) - kWeek;
  }
  return [request](store::Snapshot& snapshot) -> http::ServerResponse {
    const std::vector<store::Place> places = report(snapshot, request.selection);
    if (request.is_csv) return csv_response(report_as_csv(places));
    return {.body = report_as_json(places)};
  };
}

Past::Query jam_picture_route(std::string id) {
  return [id = std::move(id)](store::Snapshot& snapshot) -> http::ServerResponse {
    std::optional<std::string> picture = picture_of_jam(snapshot, id);
    if (const char* type = picture ? media_type_of(*picture) : nullptr) {
      return {.type = type, .body = std::move(*picture)};
    }
    return http::error_response(
        http::kNotFound,
        picture ? "the jam " + format::excerpt(id) + " has no picture."
                : "there is no jam " + format::excerpt(id) + ". /api/jams lists them.");
  };
}

}  // namespace ldv::server
