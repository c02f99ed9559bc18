#include "elements/alert/alert_query.h"

#include <vector>

#include "elements/base/handles.h"

namespace ldv::gst {
namespace {

constexpr const char* kName = "ldv-open-alerts";
constexpr const char* kField = "sources";

}  // namespace

std::optional<std::set<std::string>> query_open_alerts(GstPad* pad) {
  const auto query = own(gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(kName)));
  if (!gst_pad_peer_query(pad, query.get())) return std::nullopt;
  const GValue* answer = gst_structure_get_value(gst_query_get_structure(query.get()), kField);
  if (answer == nullptr) return std::nullopt;
  auto* const* names = static_cast<gchar**>(g_value_get_boxed(answer));
  return std::set<std::string>(names, names + g_strv_length(const_cast<gchar**>(names)));
}

bool asks_for_open_alerts(GstQuery* query) {
  const GstStructure* structure = gst_query_get_structure(query);
  return structure != nullptr && gst_structure_has_name(structure, kName);
}

void answer_open_alerts(GstQuery* query, const std::set<std::string>& sources) {
  std::vector<const gchar*> names;
  names.reserve(sources.size() + 1);
  for (const std::string& source : sources) names.push_back(source.c_str());
  names.push_back(nullptr);
  gst_structure_set(gst_query_writable_structure(query), kField, G_TYPE_STRV, names.data(),
                    nullptr);
}

}  // namespace ldv::gst
