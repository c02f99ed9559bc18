#include "elements/server/upstream.h"

#include <algorithm>
#include <filesystem>
#include <span>

#include "core/text.h"
#include "elements/base/handles.h"
#include "elements/camera/shared_listing.h"
#include "http/url.h"

namespace ldv::gst {
namespace {

using Feeders = std::vector<Handle<GstElement>>;

// Adds each element after those that feed it. Internal links lead through bins too.
void gather_feeders(GstPad* sink, std::vector<GstPad*>& seen, Feeders& feeders) {
  const auto source = own(gst_pad_get_peer(sink));
  if (!source || std::ranges::count(seen, source.get()) > 0) return;
  seen.push_back(source.get());
  std::vector<Handle<GstPad>> inputs;
  const GstPadForwardFunction collect = [](GstPad* input, gpointer to) -> gboolean {
    static_cast<decltype(inputs)*>(to)->push_back(own(GST_PAD(gst_object_ref(input))));
    return FALSE;
  };
  gst_pad_forward(source.get(), collect, &inputs);
  for (const Handle<GstPad>& input : inputs) gather_feeders(input.get(), seen, feeders);
  auto element = own(gst_pad_get_parent_element(source.get()));
  if (element && !GST_IS_BIN(element.get())) feeders.push_back(std::move(element));
}

// A second pipeline must not write where this one does, nor take a share of its cameras.
bool is_of_this_run(std::string_view property) {
  return is_any(property, {"name", "parent", "state-dir", "post-messages"}) ||
         property.starts_with("record-") || property.starts_with("cluster-");
}

std::optional<std::string> shown_value(std::string_view property, const std::string& text) {
  if (is_any(property, {"user", "password", "headers"}) || http::redact(text) != text) {
    return std::nullopt;
  }
  const bool is_path = is_any(property, {"catalog", "uri", "overrides", "ca-file", "mask", "model",
                                         "location", "schema"}) &&
                       http::Url::parse(text).scheme.empty();
  std::error_code ignored;
  // The file of overrides need not exist yet.
  if (!is_path || !(property == "overrides" || std::filesystem::exists(text, ignored))) return text;
  return std::filesystem::absolute(text, ignored).string();
}

// Empty if the property has its default.
std::string changed_text(GstElement* element, GParamSpec* property) {
  GValue value = G_VALUE_INIT;
  const Handle<GValue, g_value_unset> held(g_value_init(&value, property->value_type));
  g_object_get_property(G_OBJECT(element), property->name, &value);
  if (g_param_value_defaults(property, &value)) return {};
  if (G_VALUE_HOLDS_DOUBLE(&value)) return to_text(g_value_get_double(&value));
  const Handle<char> text(G_VALUE_HOLDS_STRING(&value) ? g_value_dup_string(&value)
                                                       : gst_value_serialize(&value));
  return text ? text.get() : "";
}

server::Upstream::Element describe_feeder(GstElement* element, std::string_view factory) {
  server::Upstream::Element described{std::string(factory)};
  guint count = 0;
  const Handle<GParamSpec*, g_free> properties(
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count));
  for (GParamSpec* property : std::span(properties.get(), count)) {
    const bool is_setting = (property->flags & G_PARAM_READWRITE) == G_PARAM_READWRITE;
    if (!is_setting || is_of_this_run(property->name)) continue;
    const std::string text = changed_text(element, property);
    if (!text.empty()) described.properties[property->name] = shown_value(property->name, text);
  }
  return described;
}

}  // namespace

server::Upstream upstream_of(GstPad* pad) {
  std::vector<GstPad*> seen;
  Feeders feeders;
  gather_feeders(pad, seen, feeders);

  server::Upstream upstream;
  bool can_run_twice = true;
  for (const Handle<GstElement>& element : feeders) {
    if (auto listing = listing_of(element.get())) upstream.listings.push_back(std::move(listing));
    GstElementFactory* factory = gst_element_get_factory(element.get());
    const std::string_view name = factory != nullptr ? GST_OBJECT_NAME(factory) : "";
    // Any other may hold a port, or a secret in a property that is not known here.
    if (is_any(name, {"ldvcamsrc", "ldvcongestion", "ldvbaseline", "ldvtestsrc", "filesrc",
                      "ldvparse"})) {
      upstream.elements.push_back(describe_feeder(element.get(), name));
    } else if (!is_any(name, {"queue", "tee"})) {
      can_run_twice = false;
    }
  }
  if (!can_run_twice) upstream.elements.clear();
  return upstream;
}

}  // namespace ldv::gst
