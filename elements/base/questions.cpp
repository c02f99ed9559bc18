#include "elements/base/questions.h"

#include "elements/base/handles.h"

namespace ldv::gst {

bool ask_upstream(GstPad* pad, const char* question) {
  const auto query = own(gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(question)));
  return gst_pad_peer_query(pad, query.get()) &&
         gst_structure_has_field(gst_query_get_structure(query.get()), "yes");
}

bool asks(GstQuery* query, const char* question) {
  const GstStructure* structure = gst_query_get_structure(query);
  return structure != nullptr && gst_structure_has_name(structure, question);
}

bool say_yes(GstQuery* query) {
  gst_structure_set(gst_query_writable_structure(query), "yes", G_TYPE_BOOLEAN, TRUE, nullptr);
  return true;
}

}  // namespace ldv::gst
