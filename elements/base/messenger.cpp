#include "elements/base/messenger.h"

#include <new>

#include "core/error.h"
#include "core/files.h"

namespace ldv::gst {
namespace {

constexpr guint kReminderMilliseconds = 250;

GQuark category_quark() { return g_quark_from_static_string("ldv-debug-category"); }

// Messages quote users' data, which must not reach a terminal as control codes.
Handle<gchar> printable(const char* message) {
  gchar* text = g_utf8_make_valid(message, -1);
  for (gchar* c = text; *c != '\0'; ++c) {
    if (g_ascii_iscntrl(*c) && *c != '\n') *c = ' ';
  }
  return own(text);
}

GstResourceError resource_error_of(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::kSetting:
      return GST_RESOURCE_ERROR_SETTINGS;
    case Error::Kind::kNotFound:
      return GST_RESOURCE_ERROR_NOT_FOUND;
    case Error::Kind::kRead:
      return GST_RESOURCE_ERROR_READ;
    case Error::Kind::kWrite:
      return GST_RESOURCE_ERROR_WRITE;
    default:
      return GST_RESOURCE_ERROR_NO_SPACE_LEFT;
  }
}

}  // namespace

// This runs while the instance has the class of our own type, even if that has been subclassed.
Messenger::Messenger(GstElement* element)
    : element_(element),
      category_(static_cast<GstDebugCategory*>(
          g_type_get_qdata(G_OBJECT_TYPE(element), category_quark()))) {}

void Messenger::add_category(GType type, [[maybe_unused]] const char* name) {
  GstDebugCategory* category = nullptr;
  GST_DEBUG_CATEGORY_INIT(category, name, 0, "Live Data Views");
  g_type_set_qdata(type, category_quark(), category);
}

bool Messenger::is_on() const {
  return category_ != nullptr && gst_debug_category_get_threshold(category_) >= GST_LEVEL_DEBUG;
}

void Messenger::write(const std::string& message, SourceLocation where) const {
  gst_debug_log(category_, GST_LEVEL_DEBUG, where.file, where.function, where.line,
                G_OBJECT(element_), "%s", printable(message.c_str()).get());
}

void Messenger::post(GstMessageType type, Code code, const char* message, const std::string& debug,
                     SourceLocation where) const {
  auto text = printable(message);
  gst_debug_log(category_, type == GST_MESSAGE_ERROR ? GST_LEVEL_ERROR : GST_LEVEL_WARNING,
                where.file, where.function, where.line, G_OBJECT(element_), "%s", text.get());
  gst_element_message_full(element_, type, code.domain, code.number, text.release(),
                           g_strdup(debug.c_str()), where.file, where.function, where.line);
}

void Messenger::warn(const std::string& message, const std::string& debug,
                     SourceLocation where) const {
  print_warning(std::string("WARNING: ") + own(gst_element_get_name(element_)).get() + ": " +
                printable(message.c_str()).get());
  post(GST_MESSAGE_WARNING, {GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED}, message.c_str(), debug,
       where);
}

void Messenger::post_current_exception(const std::string& debug, SourceLocation caught_at) {
  const Code failed = {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED};
  try {
    throw;
  } catch (const Error& error) {
    post_error(error.kind() == Error::Kind::kInput
                   ? Code{GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE}
                   : Code{GST_RESOURCE_ERROR, resource_error_of(error.kind())},
               error.what(), debug, error.where());
  } catch (const std::bad_alloc&) {
    post_error({GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT}, "out of memory", debug,
               caught_at);
  } catch (const std::exception& error) {
    post_error(failed, error.what(), debug, caught_at);
  } catch (...) {
    post_error(failed, "an exception of an unknown type was thrown", debug, caught_at);
  }
}

// A program that answers an error by quitting its main loop, from the thread that posts it, misses
// one that comes before the loop runs. gst-launch-1.0 then waits for ever. So an error from before
// PLAYING is posted once more from the main loop, unless the element has been stopped by then.
void Messenger::post_error(Code code, const char* message, const std::string& debug,
                           SourceLocation where) {
  GST_OBJECT_LOCK(element_);
  const GstState state = GST_STATE(element_);
  GST_OBJECT_UNLOCK(element_);
  post(GST_MESSAGE_ERROR, code, message, debug, where);

  const std::scoped_lock lock(mutex_);
  if (state == GST_STATE_PLAYING || !running_ || reminder_) return;
  const auto error = own(g_error_new_literal(code.domain, code.number, printable(message).get()));
  reminder_.reset(g_timeout_source_new(kReminderMilliseconds));
  g_source_set_callback(
      reminder_.get(),
      [](gpointer data) -> gboolean {
        auto* again = static_cast<GstMessage*>(data);
        gst_element_post_message(GST_ELEMENT(GST_MESSAGE_SRC(again)), gst_message_ref(again));
        return G_SOURCE_REMOVE;
      },
      gst_message_new_error(GST_OBJECT(element_), error.get(), debug.c_str()),
      [](gpointer data) { gst_message_unref(static_cast<GstMessage*>(data)); });
  g_source_attach(reminder_.get(), nullptr);
}

void Messenger::cancel(GSource* source) {
  g_source_destroy(source);
  g_source_unref(source);
}

void Messenger::set_running(bool running) {
  const std::scoped_lock lock(mutex_);
  running_ = running;
  reminder_.reset();
}

}  // namespace ldv::gst
