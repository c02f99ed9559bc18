#include "elements/base/element.h"

#include <new>

#include "elements/base/live_clock.h"
#include "elements/base/pause_gap.h"

namespace ldv::gst {
namespace {

GQuark self_quark() {
  static const GQuark quark = g_quark_from_static_string("ldv-element");
  return quark;
}

}  // namespace

Element::Element(GstElement* element)
    : element_(element),
      messenger_(element),
      tally_([this](const std::string& message, SourceLocation where) { warn(message, where); },
             [element] { return LiveClock(element).now(); }, DebugLog(messenger_)) {}

Element::~Element() = default;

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

// The counts so far often tell what led up to an error or a warning.
std::string Element::debug_text() const {
  std::string text = PACKAGE " " LDV_VERSION;
  text += started_ ? ", while running" : ", while starting or stopping";
  for (const auto& [cause, count] : tally_.counts()) {
    text.append(", ").append(cause.name()).append("=").append(std::to_string(count));
  }
  return text;
}

void Element::warn(const std::string& message, SourceLocation where) const {
  messenger_.warn(message, debug_text(), where);
}

void Element::post_current_exception(SourceLocation caught_at) noexcept {
  failed_ = true;
  try {
    messenger_.post_current_exception(debug_text(), caught_at);
  } catch (const std::bad_alloc&) {
    messenger_.post_current_exception({}, caught_at);
  }
}

void Element::post_message(Handle<GstStructure> fields) const {
  gst_element_post_message(element_,
                           gst_message_new_element(GST_OBJECT(element_), fields.release()));
}

void Element::log_event(GstEvent* event) const {
  if (GST_EVENT_TYPE(event) == GST_EVENT_GAP) return;
  log().debug([&] { return std::string("event ") + GST_EVENT_TYPE_NAME(event); });
}

void Element::send_gap_at_pauses(GstPad* pad, GstPad* ordered_by) {
  pause_gap_ = std::make_unique<PauseGap>(*this, pad, ordered_by);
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

GstPad* Element::new_request_pad(GstPadTemplate* pad_template, const char* name) const {
  const auto is_taken = [this](const std::string& candidate) {
    return own(gst_element_get_static_pad(element_, candidate.c_str())) != nullptr;
  };
  std::string chosen = name != nullptr ? name : GST_PAD_TEMPLATE_NAME_TEMPLATE(pad_template);
  if (chosen.ends_with("%u")) {
    chosen.resize(chosen.size() - 2);
    unsigned number = 0;
    while (is_taken(chosen + std::to_string(number))) ++number;
    chosen += std::to_string(number);
  }
  return is_taken(chosen) ? nullptr : gst_pad_new_from_template(pad_template, chosen.c_str());
}

void Element::run_start() {
  start();
  started_ = true;
}

void Element::shut_down() {
  started_ = false;
  if (pause_gap_) pause_gap_->stop();
  guard([this] { stop(); });
  messenger_.set_running(false);
}

GstStateChangeReturn Element::change_state(GstStateChange transition, GstElementClass* parent) {
  const SourceLocation here = SourceLocation::current();
  guard([&] { log().debug([&] { return gst_state_change_get_name(transition); }, here); });
  if (transition == GST_STATE_CHANGE_NULL_TO_READY) {
    if (!guard([this] { set_ready(true); })) return GST_STATE_CHANGE_FAILURE;
  } else if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    guard([this] { set_ready(false); });
  } else if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    tally_.clear();
    failed_ = false;
    position_ = GST_CLOCK_TIME_NONE;
    messenger_.set_running(true);
    if (pause_gap_) pause_gap_->start();
    if (!guard([this] { run_start(); })) {
      shut_down();
      return GST_STATE_CHANGE_FAILURE;
    }
  } else if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING) {
    if (!guard([this] { set_playing(true); })) return GST_STATE_CHANGE_FAILURE;
  } else if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED) {
    guard([this] { set_playing(false); });
  } else if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    guard([this] { interrupt(); });
  }

  const GstStateChangeReturn result = parent->change_state(element_, transition);

  if (pause_gap_) guard([&] { pause_gap_->follow(transition); });
  const bool failed_to_start =
      transition == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE;
  // A sink that never prerolled may go down without passing from PAUSED to READY.
  const bool going_down = GST_STATE_TRANSITION_NEXT(transition) <= GST_STATE_READY;
  if (started_ && (failed_to_start || going_down)) shut_down();
  return result;
}

}  // namespace ldv::gst
