#include "elements/base/element.h"

#include <cstdio>
#include <new>

namespace ldv::gst {
namespace {

GQuark self_quark() {
  static const GQuark quark = g_quark_from_static_string("ldv-element");
  return quark;
}

std::pair<GQuark, gint> domain_and_code(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::kSetting:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS};
    case Error::Kind::kInput:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE};
    case Error::Kind::kNotFound:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND};
    case Error::Kind::kRead:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ};
    case Error::Kind::kWrite:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE};
    case Error::Kind::kLimit:
      break;
  }
  return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT};
}

// Messages quote users' data, which must not reach a terminal as control codes.
gchar* printable(const char* message) {
  gchar* text = g_utf8_make_valid(message, -1);
  for (gchar* c = text; *c != '\0'; ++c) {
    if (g_ascii_iscntrl(*c) && *c != '\n') *c = ' ';
  }
  return text;
}

// gst-launch-1.0 answers an error by quitting its main loop. If the error comes before that loop
// has started, it then runs it for ever. So it is told again, should it still be running a moment
// later.
void remind_gst_launch(GstElement* element, std::pair<GQuark, gint> cause, const char* message) {
  constexpr guint kMilliseconds = 250;
  if (!std::string_view(g_get_prgname() == nullptr ? "" : g_get_prgname())
           .starts_with("gst-launch")) {
    return;
  }
  const auto error =
      own(g_error_new_literal(cause.first, cause.second, own(printable(message)).get()));
  g_timeout_add_full(
      G_PRIORITY_DEFAULT, kMilliseconds,
      [](gpointer data) -> gboolean {
        auto* reminder = static_cast<GstMessage*>(data);
        gst_element_post_message(GST_ELEMENT(GST_MESSAGE_SRC(reminder)), gst_message_ref(reminder));
        return G_SOURCE_REMOVE;
      },
      gst_message_new_error(GST_OBJECT(element), error.get(), nullptr),
      [](gpointer data) { gst_message_unref(static_cast<GstMessage*>(data)); });
}

void post(GstElement* element, GstMessageType type, std::pair<GQuark, gint> cause,
          const char* message) {
  gst_element_message_full(element, type, cause.first, cause.second, printable(message), nullptr,
                           PACKAGE, G_OBJECT_TYPE_NAME(element), 0);
  if (type == GST_MESSAGE_ERROR) remind_gst_launch(element, cause, message);
}

}  // namespace

Element::Element(GstElement* element)
    : element_(element), tally_([this](const std::string& message) { warn(message); }) {}

Element* Element::find(gpointer object) {
  return static_cast<Element*>(g_object_get_qdata(static_cast<GObject*>(object), self_quark()));
}

void Element::attach(GstElement* element, Element* self) {
  g_object_set_qdata(G_OBJECT(element), self_quark(), self);
}

void Element::release_pad(GstPad* pad) {
  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(element_, pad);
}

void Element::warn(const std::string& message) const {
  // Not g_printerr, which turns all but ASCII into question marks in the C locale.
  std::fprintf(stderr, "WARNING: %s: %s\n", name().c_str(), own(printable(message.c_str())).get());
  post(element_, GST_MESSAGE_WARNING, {GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED}, message.c_str());
}

void Element::post_current_exception() noexcept {
  failed_ = true;
  const std::pair<GQuark, gint> failed = {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED};
  try {
    throw;
  } catch (const Error& error) {
    post(element_, GST_MESSAGE_ERROR, domain_and_code(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    post(element_, GST_MESSAGE_ERROR, domain_and_code(Error::Kind::kLimit), "out of memory");
  } catch (const std::exception& error) {
    post(element_, GST_MESSAGE_ERROR, failed, error.what());
  } catch (...) {
    post(element_, GST_MESSAGE_ERROR, failed, "an exception of an unknown type was thrown");
  }
}

std::string Element::name() const {
  const auto name = own(gst_element_get_name(element_));
  return name ? name.get() : "";
}

GstClockTime Element::running_time() const {
  return gst_element_get_current_running_time(element_);
}

GstPad* Element::new_pad(const char* template_name, const char* name) const {
  return gst_pad_new_from_template(gst_element_get_pad_template(element_, template_name),
                                   name != nullptr ? name : template_name);
}

void Element::shut_down() {
  started_ = false;
  guard([this] { stop(); });
}

GstStateChangeReturn Element::change_state(GstStateChange transition, GstElementClass* parent) {
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    tally_.clear();
    failed_ = false;
    if (!guard([this] { start(); })) {
      shut_down();
      return GST_STATE_CHANGE_FAILURE;
    }
    started_ = true;
  } else if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING) {
    if (!guard([this] { set_playing(true); })) return GST_STATE_CHANGE_FAILURE;
  } else if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED) {
    guard([this] { set_playing(false); });
  } else if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    guard([this] { interrupt(); });
  }

  const GstStateChangeReturn result = parent->change_state(element_, transition);

  const bool failed_to_start =
      transition == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE;
  // A sink that never prerolled may go down without passing from PAUSED to READY.
  const bool going_down = GST_STATE_TRANSITION_NEXT(transition) <= GST_STATE_READY;
  if (started_ && (failed_to_start || going_down)) shut_down();
  return result;
}

}  // namespace ldv::gst
