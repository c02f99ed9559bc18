#include "server/metrics.h"

#include <absl/strings/str_replace.h>
#include <glib.h>

#include <set>

#include "core/handle.h"
#include "http/url.h"

namespace ldv::server {
namespace {

class Exposition {
 public:
  // A name that ends in "_total" is a counter's.
  Exposition& family(std::string_view name, std::string_view help) {
    name_ = "ldv_" + std::string(name);
    text_ += "# HELP " + name_ + ' ' + std::string(help) + "\n# TYPE " + name_ +
             (name.ends_with("_total") ? " counter\n" : " gauge\n");
    repaired_.clear();
    return *this;
  }

  void sample(double value) { text_ += name_ + ' ' + to_text(value) + '\n'; }

  void sample(const std::string& label, const std::string& text, double value) {
    const Handle<char> valid(g_utf8_make_valid(text.data(), std::ssize(text)));
    // Names that differ only in bytes that are not UTF-8 would be one series twice.
    if (valid.get() != text && !repaired_.emplace(valid.get()).second) return;
    text_ += name_ + '{' + label + "=\"";
    text_ += absl::StrReplaceAll(valid.get(), {{"\"", "\\\""}, {"\\", "\\\\"}, {"\n", "\\n"}});
    text_ += "\"} " + to_text(value) + '\n';
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
  std::string name_;
  std::set<std::string> repaired_;
};

// What ldvcongestion counts. A camera's own attribute of the same name pushes it to ldv.NAME.
void add_counts(Exposition& out, const Sources::Table& sources) {
  const auto each = [&](const std::string& field, const auto& visit) {
    for (const auto& [id, source] : sources) {
      const AttributesView attributes = source.attributes.view();
      if (!attributes.find("occupancy")) continue;
      visit(id, attributes.find("ldv." + field).value_or(attributes.find(field).value_or(Null())));
    }
  };
  const auto gauge = [&](const std::string& field, std::string_view name, std::string_view help,
                         double scale) {
    out.family(name, help);
    each(field, [&](const std::string& id, const Value& value) {
      if (const auto* number = std::get_if<double>(&value))
        out.sample("source", id, *number * scale);
    });
  };
  gauge("vehicles", "source_vehicles", "Vehicles on the road in view.", 1);
  gauge("flow", "source_flow_per_second", "Vehicles that pass.", 1 / 3600.0);
  gauge("speed", "source_speed_meters_per_second", "Their median speed.", 1 / 3.6);
  gauge("stopped", "source_stopped_seconds", "How long a vehicle has stood beside flowing traffic.",
        1);
  out.family("source_carriageway_info", "The carriageway that gave the value of a source.");
  each("carriageway", [&](const std::string& id, const Value& value) {
    const std::string name = to_text(value);
    if (!name.empty() && http::percent_encode(name) == name)
      out.sample("carriageway=\"" + name + "\",source", id, 1);
  });
}

void add_sources(Exposition& out, const Sources::Table& sources) {
  std::map<std::string, double> statuses = {{"ok", 0}};
  out.family("source_up", "Whether the newest reading of a source is good.");
  for (const auto& [id, source] : sources) {
    out.sample("source", id, source.status == "ok" ? 1 : 0);
    ++statuses[source.status];
  }
  out.family("source_value", "The value of the newest reading of a source, if it has one.");
  for (const auto& [id, source] : sources) {
    const double value = source.recent.back().value;
    if (std::isfinite(value)) out.sample("source", id, value);
  }
  add_counts(out, sources);
  out.family("sources", "Sources heard of within max-ttl, by status.");
  for (const auto& [status, count] : statuses) out.sample("status", status, count);
}

}  // namespace

std::string metrics_of(Hub& hub, const Traffic& traffic, const Tally& tally) {
  Exposition out;
  out.family("readings_total", "Readings received.").sample(tally["readings"]);
  out.family("dropped_total", "Readings, pictures and clients that were dropped, by cause.");
  for (const auto& [cause, count] : tally.counts()) {
    if (cause != "readings") out.sample("cause", cause.name(), count);
  }
  out.family("http_requests_total", "Requests answered, by status code.");
  for (const auto& [code, count] : traffic.requests) {
    out.sample("code", std::to_string(code), count);
  }

  const Views::Census census = hub.census();
  out.family("clients", "Open event streams.").sample(traffic.clients);
  out.family("windows", "Different windows in use.").sample(census.windows);
  out.family("views", "Different stages of views in use.").sample(census.views);
  out.family("held_readings", "Readings held for new views.").sample(hub.history().readings());
  out.family("memory_bytes", "Memory that counts towards max-bytes, by use.");
  out.sample("use", "readings", hub.history().bytes());
  out.sample("use", "windows", census.bytes);
  out.sample("use", "pictures", hub.cameras().bytes());
  add_sources(out, hub.sources().table());
  return out.take();
}

}  // namespace ldv::server
