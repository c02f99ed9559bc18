#include "elements/alert/alert_query.h"

#include "elements/base/handles.h"
#include "elements/base/questions.h"

namespace ldv::gst {
namespace {

constexpr const char* kName = "ldv-alerts";
constexpr const char* kField = "answers";

}  // namespace

std::vector<AlertAnswer> query_alerts(GstPad* pad) {
  std::vector<AlertAnswer> answers;
  const auto query = own(gst_query_new_custom(
      GST_QUERY_CUSTOM, gst_structure_new(kName, kField, G_TYPE_POINTER, &answers, nullptr)));
  gst_pad_peer_query(pad, query.get());
  return answers;
}

std::vector<AlertAnswer>* alert_answers_in(GstQuery* query) {
  gpointer answers = nullptr;
  if (asks(query, kName)) {
    gst_structure_get(gst_query_get_structure(query), kField, G_TYPE_POINTER, &answers, nullptr);
  }
  return static_cast<std::vector<AlertAnswer>*>(answers);
}

}  // namespace ldv::gst
