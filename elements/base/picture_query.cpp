#include "elements/base/picture_query.h"

#include "elements/base/handles.h"
#include "elements/base/questions.h"

namespace ldv::gst {
namespace {

constexpr const char* kPictureQuery = "ldv-picture";
constexpr const char* kQuestionField = "question";

std::string answer_to(GstPad* pad, PictureQuestion question) {
  const auto query = own(gst_query_new_custom(
      GST_QUERY_CUSTOM,
      gst_structure_new(kPictureQuery, kQuestionField, G_TYPE_POINTER, &question, nullptr)));
  gst_pad_peer_query(pad, query.get());
  return std::move(question.answer);
}

}  // namespace

void ask_to_keep_pictures(GstPad* pad) { answer_to(pad, {}); }

std::string ask_for_picture(GstPad* pad, const Reading& reading) {
  return answer_to(pad, {std::string(reading.source), reading.time});
}

PictureQuestion* picture_question_in(GstQuery* query) {
  gpointer question = nullptr;
  if (asks(query, kPictureQuery)) {
    gst_structure_get(gst_query_get_structure(query), kQuestionField, G_TYPE_POINTER, &question,
                      nullptr);
  }
  return static_cast<PictureQuestion*>(question);
}

}  // namespace ldv::gst
